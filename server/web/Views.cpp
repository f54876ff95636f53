#include "server/web/Views.h"

#include "proto/Names.h"
#include "proto/text/Phrases.h"
#include "server/web/Code.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <ranges>

namespace passblame::web {

/// Of the groups on a sweep's page.
static constexpr int MaxGroups = 200;

std::string encoded(const std::string &Text) {
  std::string Safe;
  for (char C : Text)
    Safe += absl::ascii_isalnum(C) || C == '-' || C == '_' || C == '.'
                ? std::string{C}
                : fmt::format("%{:02X}", static_cast<unsigned char>(C));
  return Safe;
}

static std::string minute(const google::protobuf::Timestamp &Time) {
  return Time.seconds() ? when(Time).substr(0, 16) : "";
}

/// A name that is also a part of a link.
static Value linked(const std::string &Name) {
  return object({{"name", Name}, {"key", encoded(Name)}});
}

static std::string savedName(const v1::File &File) {
  return File.name() == "<stdin>"
             ? "stdin.ll"
             : std::filesystem::path(File.name()).filename().string();
}

static Value fileView(const v1::File &File) {
  std::string Name = savedName(File);
  return object(
      {{"name", Name},
       {"path", "/files/" + encoded(File.sha256()) + "/" + encoded(Name)},
       {"size", File.size() < 10'000
                    ? count(File.size(), "byte", "bytes")
                    : fmt::format("{} KiB", File.size() >> 10)}});
}

Value passRow(const v1::PassRanking::Row &Pass) {
  return object(
      {{"pass", linked(Pass.pass())},
       {"count", Pass.count()},
       {"modules", Pass.modules()},
       {"groups", Pass.groups()},
       {"losses", Pass.losses() ? count(Pass.losses(), "loss", "losses") : ""},
       {"kinds", list(Pass.kinds(),
                      [](int Kind) {
                        return spell(static_cast<v1::FindingKind>(Kind));
                      })},
       {"last", minute(Pass.last_seen())}});
}

Value groupRow(const v1::Group &Group) {
  const v1::Finding &Example = Group.example().finding();
  const std::string &Url = Group.url();
  return object(
      {{"id", Group.id()},
       {"standing", standing(Group)},
       {"pass", linked(passName(Example))},
       {"offence", offence(Example.kind())},
       {"symptom", Group.symptom()},
       {"example", Example.id()},
       {"count", Group.count()},
       {"modules", Group.modules()},
       {"targets", list(Group.targets(), linked)},
       {"llvms", list(Group.llvms(), linked)},
       {"first", minute(Group.first_seen())},
       {"last", minute(Group.last_seen())},
       {"reported", Url},
       // Any other scheme might run something.
       {"is-link", Url.starts_with("https://") || Url.starts_with("http://")}});
}

Value findingRow(const v1::Finding &Finding, const v1::Job &Job) {
  return object({{"id", Finding.id()},
                 {"name", passName(Finding)},
                 {"offence", offence(Finding.kind())},
                 {"function", shortened(functionName(Finding), 100)},
                 {"module", Job.request().module().name()},
                 {"target", Job.report().target()},
                 {"llvm", Job.request().llvm()},
                 {"time", minute(Job.created_at())}});
}

Value sweepRow(const v1::Sweep &Sweep) {
  return object({{"id", Sweep.id()},
                 {"name", Sweep.name()},
                 {"labels", labelsOf(Sweep)},
                 {"state", spell(Sweep.state())},
                 {"totals", describe(Sweep.totals())},
                 {"time", minute(Sweep.created_at())}});
}

Value jobRow(const v1::Job &Job) {
  return object({{"id", Job.id()},
                 {"outcome", outcome(Job)},
                 {"llvm", Job.request().llvm()},
                 {"command", shortened(commandLine(Job.request()), 200)},
                 {"time", minute(Job.created_at())}});
}

static Value strip(const v1::Finding &Finding) {
  constexpr uint32_t MaxTicks = 12;
  Value Steps;
  bool WereApart = false;
  const auto &All = Finding.history().steps();
  for (const v1::History::Step &Step : All) {
    bool IsGuilty = &Step == &*All.rbegin();
    Steps.push_back(object(
        {{"name", Step.pass()},
         {"execution", Step.execution()},
         {"quiet",
          Step.quiet_before()
              ? count(Step.quiet_before(), "pass changes", "passes change") +
                    " nothing"
              : ""},
         {"ticks", std::string(std::min(Step.quiet_before(), MaxTicks), '.')},
         {"changed", Step.changed()},
         {"guilty", IsGuilty},
         {"were-apart", WereApart},
         {"apart", Step.twins_apart()},
         {"turn", Step.twins_apart() == WereApart ? ""
                  : WereApart                     ? "twins meet"
                  : IsGuilty                      ? "twins part for good"
                                                  : "twins part"}}));
    WereApart = Step.twins_apart();
  }
  return Steps;
}

static Value diffs(const v1::Finding &Finding) {
  Value All;
  auto Add = [&](const std::string &Unified, const char *Title) {
    bool IsVariance = Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE;
    bool IsChance = Finding.kind() == v1::FINDING_KIND_NONDETERMINISM;
    if (!Unified.empty())
      All.push_back(object(
          {{"caption", IsVariance || IsChance ? Title : "What the pass did"},
           {"left", IsVariance ? "Without debug info"
                    : IsChance ? "In one run"
                               : "Before"},
           {"right", IsVariance ? "With debug info"
                     : IsChance ? "In another"
                                : "After"},
           {"rows", sideBySide(Unified)}}));
  };
  Add(Finding.diff(), "After the pass");
  Add(Finding.output_diff(), "In the final assembly");
  return All;
}

Value findingView(const v1::Sighting &Seen) {
  const v1::Finding &Finding = Seen.finding();
  const v1::Job &Job = Seen.job();
  const v1::Report &Report = Job.report();
  v1::Request Downloaded = Job.request();
  Downloaded.mutable_module()->set_name(savedName(Downloaded.module()));
  return object(
      {{"id", Finding.id()},
       {"pass", linked(passName(Finding))},
       {"offence", offence(Finding.kind())},
       {"function", functionName(Finding)},
       {"place", place(Finding)},
       {"setting", join({setting(Report), twinName(Finding, Report)})},
       {"message", Finding.message()},
       {"stack", list(Finding.stack())},
       {"has-stack", !Finding.stack().empty()},
       {"steps", strip(Finding)},
       {"has-steps", Finding.has_history()},
       {"omitted", Finding.history().omitted()
                       ? count(Finding.history().omitted(), "earlier pass",
                               "earlier passes")
                       : ""},
       {"diffs", diffs(Finding)},
       {"losses",
        Finding.losses() ? count(Finding.losses(), "time", "times") : ""},
       {"affected", list(Finding.affected_functions(),
                         [&](const std::string &Name) {
                           return demangled(Finding, Name);
                         })},
       {"has-affected", !Finding.affected_functions().empty()},
       {"notes", list(Report.notes())},
       {"command", Job.request().tool() ? commandLine(Job.request()) : ""},
       {"reduces", Finding.kind() != v1::FINDING_KIND_MISCOMPILE},
       {"input", fileView(Job.request().module())},
       {"side-files", list(Job.request().side_files(), fileView)},
       {"on-download", commandLine(Downloaded)},
       {"module", Job.request().module().name()},
       {"group", Finding.group()},
       {"job", Job.id()},
       {"time", minute(Job.created_at())}});
}

Value reproducerView(const v1::Reproducer &Stored) {
  return object({{"reduced", Stored.reduced()},
                 {"file", fileView(Stored.input())},
                 {"commands", Stored.commands()}});
}

Value jobView(const v1::Job &Job) {
  const v1::Report &Report = Job.report();
  bool IsClean = Report.verdict() == v1::VERDICT_CLEAN;
  return object(
      {{"id", Job.id()},
       {"module", Job.request().module().name()},
       {"outcome", outcome(Job)},
       {"time", minute(Job.created_at())},
       {"setting", Report.llvm_version().empty() ? "" : setting(Report)},
       {"coverage", IsClean ? coverage(Report) : ""},
       {"error", Report.error()},
       {"notes", list(Report.notes())},
       {"command", commandLine(Job.request())},
       {"input", fileView(Job.request().module())},
       {"has-findings", !Report.findings().empty()},
       {"findings", list(Report.findings(), [&](const v1::Finding &Finding) {
          return findingRow(Finding, Job);
        })}});
}

Value sweepView(const v1::SweepReport &Report) {
  const v1::Totals &Sums = Report.totals();
  Value Totals;
  for (auto [Number, Verdict] :
       {std::pair{Sums.clean(), v1::VERDICT_CLEAN},
        {Sums.finding(), v1::VERDICT_FINDING},
        {Sums.invalid_input(), v1::VERDICT_INVALID_INPUT},
        {Sums.inconclusive(), v1::VERDICT_INCONCLUSIVE},
        {Sums.usage_error(), v1::VERDICT_USAGE_ERROR},
        {Sums.skipped(), v1::VERDICT_SKIPPED}})
    if (Number || Verdict <= v1::VERDICT_FINDING)
      Totals.push_back(
          object({{"count", Number}, {"verdict", spell(Verdict)}}));
  return object(
      {{"about", Report.has_sweep() ? sweepRow(Report.sweep()) : false},
       {"baseline",
        Report.has_baseline() ? sweepRow(Report.baseline()) : false},
       {"headline", headline(Report)},
       {"error", Report.error()},
       {"notes", list(Report.notes())},
       {"running", Report.sweep().state() == v1::SWEEP_STATE_RUNNING},
       {"done", Sums.inputs()},
       {"inputs", Report.sweep().inputs()},
       {"entries", Sums.entries()},
       {"sums", Totals},
       {"has-groups", !Report.groups().empty()},
       {"groups",
        list(Report.groups() | std::views::take(MaxGroups), groupRow)},
       {"has-more", Report.groups_size() > MaxGroups},
       {"has-omissions", !Report.omissions().empty()},
       {"omissions", list(Report.omissions(), [](const v1::Omission &Left) {
          return object({{"count", Left.count()},
                         {"verdict", spell(Left.verdict())},
                         {"reason", Left.reason()},
                         {"path", Left.path()}});
        })}});
}

Value trendView(const v1::SweepList &Nights) {
  uint64_t Highest = 1;
  for (const v1::Sweep &Night : Nights.sweeps())
    Highest = std::max<uint64_t>(Highest, Night.totals().finding());
  Value Bars;
  for (int I = Nights.sweeps_size() - 1; I >= 0; --I) {
    const v1::Sweep &Night = Nights.sweeps(I);
    Bars.push_back(object(
        {{"id", Night.id()},
         {"time", minute(Night.created_at())},
         {"day", when(Night.created_at()).substr(5, 5)},
         {"state", spell(Night.state())},
         {"count", Night.totals().finding()},
         {"percent", (uint64_t{100} * Night.totals().finding() + Highest - 1) /
                         Highest}}));
  }
  return Bars;
}

std::string selfContained(const v1::SweepReport &Report) {
  Value Examples;
  for (const v1::Group &Group : Report.groups() | std::views::take(MaxGroups))
    Examples.push_back(findingView(Group.example()));
  return page("file", object({{"title", headline(Report)},
                              {"sweep", sweepView(Report)},
                              {"examples", Examples}}));
}

} // namespace passblame::web
