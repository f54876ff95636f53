#include "client/sweep/Plan.h"

#include "client/base/Files.h"
#include "client/inputs/ModuleFile.h"
#include "support/Sha256.h"
#include "support/text/Phrases.h"

#include <fmt/format.h>

namespace passblame {

absl::Status setCorpusRules(InputContext &Context, bool AreLitTests,
                            std::optional<Draft> Command) {
  std::vector<std::string> Names = Context.Llvms;
  if (Names.empty())
    Names = {Command ? Command->Request.llvm() : ""};
  Context.Corpus = {AreLitTests, std::move(Command)};
  for (const std::string &Name : Names) {
    ASSIGN_OR_RETURN(v1::Toolchain Llvm, Context.Service.findToolchain(Name));
    v1::Report Known;
    if (AreLitTests) {
      v1::Request Request;
      Request.set_llvm(Llvm.name());
      Request.mutable_inquiry()->set_list_known_passes(true);
      std::string NoModule;
      ASSIGN_OR_RETURN(Known, Context.Service.inquire(Request, &NoModule));
    }
    Context.Corpus->Llvms.push_back({Llvm, LegacyPassFlags(Known)});
  }
  return absl::OkStatus();
}

v1::Request sharedRequest(const InputContext &Context) {
  v1::Request Shared =
      Context.Corpus->Command.value_or(Draft()).complete(Context.Template);
  if (Context.Corpus->Llvms.size() == 1)
    Shared.set_llvm(Context.Corpus->Llvms[0].Toolchain.name());
  return Shared;
}

void setPlan(v1::Sweep &Sweep, const std::vector<CorpusInput> &Inputs,
             const InputContext &Context) {
  Sweep.set_inputs(Inputs.size());
  Sha256 Plan;
  auto Add = [&](const std::string &Part) {
    Plan.add(fmt::format("{} {}", Part.size(), Part));
  };
  // Protobuf writes a map in any order, so the labels are added on their own.
  v1::Sweep WithoutLabels = Sweep;
  WithoutLabels.clear_labels();
  Add(WithoutLabels.SerializeAsString());
  std::map<std::string, std::string> Labels(Sweep.labels().begin(),
                                            Sweep.labels().end());
  for (const auto &[Name, Value] : Labels)
    Add(fmt::format("{}={}", Name, Value));
  // Shards may have the corpus and the plugins in different folders.
  for (const Draft &Command : draftsForModule("", Context)) {
    v1::Request Request = Command.complete(Context.Template);
    if (!Context.Llvms.empty())
      Request.set_llvm(Context.Llvms[0]);
    for (std::string &Plugin : *Request.mutable_plugins())
      Plugin = std::filesystem::path(Plugin).filename();
    Add(Request.SerializeAsString());
  }
  for (const CorpusRules::Llvm &Llvm : Context.Corpus->Llvms)
    Add(Llvm.Toolchain.name() + " " + Llvm.Toolchain.version());
  for (const CorpusInput &File : Inputs)
    Add(fmt::format("{} {}", File.Size, File.Path.substr(File.NameStart)));
  Sweep.set_plan(Plan.hex());
}

/// \p List has the entries of the drafts before \p From.
static absl::Status addEntry(const Draft &From, const v1::Request &Template,
                             Uploader &Files, v1::EntryList &List) {
  v1::Entry &Entry = *List.add_entries();
  Entry.set_coverage(From.Coverage);
  if (!From.JobId.empty())
    Entry.mutable_job()->set_id(From.JobId);
  if (From.Verdict || Entry.has_job()) {
    Entry.set_command(escapeIfBinary(From.CommandLine));
    Entry.set_verdict(From.Verdict);
    Entry.set_reason(escapeIfBinary(From.Reason));
    return absl::OkStatus();
  }

  v1::Request Request = From.complete(Template);
  Entry.set_command(escapeIfBinary(commandLine(Request, /*WithInput=*/false)));
  absl::Status Uploaded = Files.upload(From, Request);
  if (absl::IsFailedPrecondition(Uploaded) ||
      absl::IsResourceExhausted(Uploaded)) {
    Entry.set_verdict(v1::VERDICT_INVALID_INPUT);
    // Without the file's name, equal reasons are counted together.
    Entry.set_reason(escapeIfBinary(withoutPath(Uploaded)));
    return absl::OkStatus();
  }
  *Entry.mutable_request() = Request;
  if (From.Source) {
    v1::Entry &Producer = *List.mutable_entries(static_cast<int>(*From.Source));
    Entry.set_source(*From.Source);
    Entry.set_command(Producer.command() + " | " + Entry.command());
    if (Producer.has_request())
      Producer.mutable_request()->set_keep_output(true);
  }
  return Uploaded;
}

/// Runs the requests that a daemon cannot, and names their jobs in their place.
static absl::Status runOwnCompilers(v1::EntryList &List,
                                    const InputContext &Context) {
  std::map<uint32_t, v1::File> Outputs;
  for (int I = 0; I < List.entries_size(); ++I) {
    v1::Entry &Entry = *List.mutable_entries(I);
    // The files of a place, such as that of its variables, may not last until
    // the service gets to the job.
    if (!Context.Service.runsHere(Entry.request()) &&
        !Entry.request().has_place())
      continue;
    if (Entry.has_source() && !Outputs.contains(Entry.source())) {
      Entry.clear_request();
      Entry.set_verdict(v1::VERDICT_SKIPPED);
      Entry.set_reason("the command that makes its input wrote nothing");
      continue;
    }
    v1::SubmitRequest Submission;
    *Submission.mutable_request() = Entry.request();
    *Submission.mutable_labels() = Context.Labels;
    if (Entry.has_source())
      Submission.mutable_request()->mutable_module()->set_sha256(
          Outputs[Entry.source()].sha256());
    ASSIGN_OR_RETURN(v1::Job Done, Context.Service.submit(Submission));
    if (!Done.has_report()) {
      ASSIGN_OR_RETURN(Done,
                       Context.Service.wait(Done.id(), [](const auto &) {}));
    }
    if (Done.report().has_output())
      Outputs[I] = Done.report().output();
    Entry.mutable_job()->set_id(Done.id());
  }
  return absl::OkStatus();
}

static Drafts draftsOf(const CorpusInput &File, const InputContext &Context) {
  if (File.Verdict)
    return std::vector{Draft::unchecked(File.Verdict, File.Reason)};
  UserInput In{.Files = {File.Path},
               .BuildCommands = File.Commands,
               .Steps = File.Steps};
  if (Context.Corpus->Read)
    return Context.Corpus->Read(In);
  return kindOf(In, Context).Read(In, Context);
}

absl::StatusOr<v1::EntryList> planEntries(const CorpusInput &File,
                                          uint32_t Position,
                                          const InputContext &Context) {
  ASSIGN_OR_RETURN(std::vector<Draft> All, draftsOf(File, Context));
  Uploader Files(Context.Service);
  v1::EntryList List;
  for (const Draft &Each : All)
    RETURN_IF_ERROR(addEntry(Each, Context.Template, Files, List));
  RETURN_IF_ERROR(runOwnCompilers(List, Context));
  for (v1::Entry &Entry : *List.mutable_entries()) {
    Entry.set_position(Position);
    Entry.set_path(escapeIfBinary(File.Path));
  }
  return List;
}

} // namespace passblame
