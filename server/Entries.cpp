#include "server/Entries.h"

#include "server/Requests.h"
#include "support/Findings.h"
#include "support/Sha256.h"
#include "support/text/Reasons.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <fmt/format.h>

namespace passblame {

static bool isId(const std::string &Text) {
  return !Text.empty() && Text.size() <= 64 &&
         Text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

static absl::Status require(bool Holds, const char *Rule) {
  return Holds ? absl::OkStatus() : absl::InvalidArgumentError(Rule);
}

/// gc would never remove something that claims to be from the future.
static absl::Status checkTime(const google::protobuf::Timestamp &Time) {
  constexpr time_t ClockSkew = 24L * 3600;
  return require(Time.seconds() >= 0 &&
                     Time.seconds() < std::time(nullptr) + ClockSkew &&
                     Time.nanos() >= 0 && Time.nanos() < 1'000'000'000,
                 "an imported time is not in the past");
}

absl::Status checkStart(const v1::SweepStart &Start) {
  constexpr uint32_t MaxInputs = 100'000'000, MaxShards = 10'000,
                     MaxInProgress = 4096;
  const v1::Sweep &Sweep = Start.sweep();
  RETURN_IF_ERROR(require(
      isId(Sweep.plan()) && Start.shard().index() < Sweep.shard_count() &&
          (Start.shard().id().empty() || isId(Start.shard().id())),
      "a sweep starts with its plan, and one of its shards"));
  RETURN_IF_ERROR(require(
      Sweep.name().size() <= 200 &&
          std::ranges::none_of(
              Sweep.name(),
              [](char C) { return C == '~' || absl::ascii_iscntrl(C); }),
      "a sweep's name has at most 200 characters, on one line, and no ~"));
  if (Sweep.inputs() > MaxInputs || Sweep.shard_count() > MaxShards ||
      Start.max_inputs() > MaxInProgress)
    return absl::ResourceExhaustedError(
        fmt::format("a sweep has at most {} inputs, {} shards and {} jobs",
                    MaxInputs, MaxShards, MaxInProgress));
  RETURN_IF_ERROR(checkTime(Sweep.created_at()));
  RETURN_IF_ERROR(
      require(std::ranges::all_of(Sweep.build().checks(), v1::Check_IsValid),
              "the build has a check that this release does not know"));
  return checkLabels(Sweep.labels());
}

static absl::Status checkImported(const v1::Entry &Entry) {
  const v1::Job &Job = Entry.job();
  const v1::Report &Report = Job.report();
  bool HasFindings = !Report.findings().empty();
  RETURN_IF_ERROR(require(
      isId(Job.id()) &&
          (Job.state() == v1::JOB_STATE_DONE ||
           Job.state() == v1::JOB_STATE_CANCELLED) &&
          (Report.verdict() == v1::VERDICT_FINDING) == HasFindings &&
          (Entry.verdict() == Report.verdict() ||
           (Entry.verdict() == v1::VERDICT_SKIPPED && !HasFindings)) &&
          std::ranges::all_of(Report.findings(),
                              [](const v1::Finding &Finding) {
                                return isId(Finding.id()) && Finding.kind() &&
                                       v1::FindingKind_IsValid(Finding.kind());
                              }),
      "an imported job is unfinished, or contradicts its entry"));
  RETURN_IF_ERROR(checkTime(Job.created_at()));
  RETURN_IF_ERROR(checkTime(Job.finished_at()));
  return checkLabels(Job.labels());
}

static bool isConsistent(const v1::Entry &Entry, uint32_t Index,
                         const v1::SweepStart &Start) {
  bool IsImport = !Start.shard().id().empty();
  if (!v1::Coverage_IsValid(Entry.coverage()) ||
      (Entry.coverage() && !Start.sweep().has_build()))
    return false;
  if (Entry.has_request())
    return !IsImport && !Entry.verdict() && Entry.subject().empty() &&
           (!Entry.has_source() || Entry.source() < Index);
  if (isRecorded(Entry))
    return !IsImport && (!Entry.has_source() || Entry.source() < Index);
  if (!Entry.verdict() || !v1::Verdict_IsValid(Entry.verdict()))
    return false;
  if (Entry.has_job())
    return IsImport;
  // Without a job, a client can only say that nothing was checked, or what it
  // has seen inside a build.
  if (Entry.verdict() == v1::VERDICT_CLEAN)
    return Entry.coverage() == v1::COVERAGE_FAILURES ||
           Entry.coverage() == v1::COVERAGE_OPTIMIZER;
  return Entry.verdict() != v1::VERDICT_FINDING;
}

absl::Status checkInput(const v1::EntryList &Input,
                        const v1::SweepStart &Start) {
  RETURN_IF_ERROR(require(!Input.entries().empty(), "an input has no entries"));
  for (uint32_t Index = 0; const v1::Entry &Entry : Input.entries()) {
    RETURN_IF_ERROR(require(
        Entry.position() == Input.entries(0).position() &&
            Entry.position() < Start.sweep().inputs() &&
            Entry.position() % Start.sweep().shard_count() ==
                Start.shard().index(),
        "an entry's position is not that of its input, or not in the shard"));
    RETURN_IF_ERROR(require(
        isConsistent(Entry, Index, Start),
        "an entry has a request, an imported job, or a reason for neither"));
    if (Entry.has_job() && !isRecorded(Entry))
      RETURN_IF_ERROR(checkImported(Entry));
    ++Index;
  }
  return absl::OkStatus();
}

bool takeModule(v1::Entry &Entry, const v1::Entry &Source) {
  if (!Source.verdict())
    return false;
  if (!Source.job().report().has_output()) {
    Entry.set_verdict(v1::VERDICT_SKIPPED);
    Entry.set_reason("the command that makes its input wrote nothing");
    return false;
  }
  Entry.mutable_request()->mutable_module()->set_sha256(
      Source.job().report().output().sha256());
  Entry.set_subject(Source.subject());
  return true;
}

void takeVerdict(v1::Entry &Entry, bool IsLit) {
  const v1::Report &Report = Entry.job().report();
  bool IsSkipped = hasNothingToCheck(Report.reason()) ||
                   (IsLit && Report.verdict() == v1::VERDICT_USAGE_ERROR);
  Entry.set_verdict(IsSkipped ? v1::VERDICT_SKIPPED : Report.verdict());
  Entry.set_reason(summarize(Report.reason(), Report.path()));
}

std::string subjectOf(v1::Request Request, const std::string &OfSource) {
  if (!OfSource.empty())
    Request.mutable_module()->set_sha256(OfSource);
  Request.mutable_module()->clear_name();
  Request.mutable_module()->clear_size();
  // A fix changes the plugin or LLVM, so a subject does not depend on them.
  for (std::string &Plugin : *Request.mutable_plugins())
    Plugin = std::filesystem::path(Plugin).filename();
  // A fix also changes the compiler's output, which the replay is compared
  // with.
  for (v1::File &File : *Request.mutable_side_files())
    if (File.name() == Request.origin().output())
      File.Clear();
  if (Request.has_baseline()) {
    v1::Baseline &Other = *Request.mutable_baseline();
    Other.clear_request();
    Other.clear_llvm_version();
    Other.clear_pipeline();
  }
  Request.clear_origin();
  Request.clear_llvm();
  Request.clear_timeout_seconds();
  Request.clear_memory_limit_mib();
  Request.clear_keep_output();
  return Sha256().add(Request.SerializeAsString()).hex().substr(0, 32);
}

} // namespace passblame
