#include "client/sweep/Plan.h"

#include "client/base/Files.h"
#include "client/cli/Console.h"
#include "client/inputs/ClangCommand.h"
#include "client/inputs/LtoLink.h"
#include "client/inputs/lit/LitCommands.h"
#include "client/inputs/lit/LitScript.h"
#include "support/Sha256.h"
#include "support/text/Phrases.h"

#include <algorithm>
#include <fmt/format.h>
#include <regex>

namespace passblame {

/// Collects the entries of one input, and sends each of its files once.
class Planner::Entries {
public:
  Entries(const Planner &Plan, const CorpusInput &Input, uint32_t Position)
      : Plan(Plan), Path(escapeIfBinary(Input.Path)), Position(Position) {}

  v1::Entry &add(const std::string &Command, v1::Verdict Verdict = {},
                 const std::string &Reason = "") {
    v1::Entry &New = *List.add_entries();
    New.set_position(Position);
    New.set_path(Path);
    New.set_command(escapeIfBinary(Command));
    New.set_verdict(Verdict);
    New.set_reason(escapeIfBinary(Reason));
    return New;
  }

  /// With a \p Source, the module is that entry's output.
  absl::Status add(const PastedCommand &Command, const std::string &Llvm,
                   std::optional<int> Source = std::nullopt) {
    v1::Request Request = draftRequest(Plan.Options.Request, Command);
    Request.set_llvm(Llvm);
    absl::Status Sent = provideSideFiles(Command, Request, Plan.To);
    if (!Source)
      Sent.Update(provide(Command, *Request.mutable_module()));
    if (absl::IsFailedPrecondition(Sent) || absl::IsResourceExhausted(Sent)) {
      add(commandLine(Request, /*WithInput=*/false), v1::VERDICT_INVALID_INPUT,
          unreadable(Sent));
      return absl::OkStatus();
    }
    v1::Entry &New = add(commandLine(Request, /*WithInput=*/false));
    *New.mutable_request() = Request;
    if (Source) {
      v1::Entry &Maker = *List.mutable_entries(*Source);
      New.set_source(*Source);
      New.set_command(Maker.command() + " | " + New.command());
      if (Maker.has_request())
        Maker.mutable_request()->set_keep_output(true);
    }
    return Sent;
  }

  /// Without the file's name, so that equal reasons are counted together.
  static std::string unreadable(const absl::Status &Why) {
    std::string Text(Why.message());
    return absl::IsResourceExhausted(Why)
               ? Text
               : "it cannot be read" + Text.substr(Text.rfind(':'));
  }

  v1::EntryList List;

private:
  absl::Status provide(const PastedCommand &Command, v1::File &File) {
    const std::string &From = Command.Input;
    if (!Stored.contains(From) || Command.Captured.contains(From)) {
      ASSIGN_OR_RETURN(std::string Content, Command.read(From));
      RETURN_IF_ERROR(Plan.To.provide(File, Content));
      Stored[From] = File;
    }
    File = Stored[From];
    return absl::OkStatus();
  }

  const Planner &Plan;
  const std::string Path;
  const uint32_t Position;
  std::map<std::string, v1::File> Stored;
};

absl::StatusOr<Planner> Planner::create(const SweepOptions &Options,
                                        Connection &To) {
  Planner Made(Options, To);
  RETURN_IF_ERROR(Made.addCommands());
  RETURN_IF_ERROR(Made.addLlvms());
  return Made;
}

absl::Status Planner::addCommands() {
  const RequestOptions &Given = Options.Request;
  if (Options.UsesRunLines &&
      (Given.Command || Given.Codegen || !Options.Pipelines.empty() ||
       !Options.Targets.empty()))
    return absl::InvalidArgumentError(
        "--lit takes its commands from the tests, so it cannot go with -p, "
        "--codegen, --target or a command after --");
  if (Given.Command) {
    ASSIGN_OR_RETURN(Commands.emplace_back(),
                     pastedTool(*Given.Command, Given, To));
    if (Commands[0].Input != "-" || !Commands[0].Folder.empty() ||
        !Options.Pipelines.empty())
      return absl::InvalidArgumentError("a command after -- takes the place of "
                                        "-p, and names no input or folder");
  }
  for (const std::string &Pipeline : Options.Pipelines)
    Commands.push_back(commandForFile("", Pipeline));
  if (Commands.empty())
    Commands.push_back(commandForFile("", std::nullopt));
  for (const std::string &Plugin : Given.Plugins)
    if (!std::filesystem::exists(Plugin))
      return absl::InvalidArgumentError("cannot read the plugin " + Plugin);
  return absl::OkStatus();
}

absl::Status Planner::addLlvms() {
  std::vector<std::string> Names = Options.Request.Llvms;
  if (Names.empty())
    Names = {Commands[0].Llvm};
  for (const std::string &Name : Names) {
    ASSIGN_OR_RETURN(v1::Toolchain Toolchain, To.findToolchain(Name));
    Connection::Trial Known;
    if (Options.UsesRunLines) {
      v1::Request Request;
      Request.set_llvm(Toolchain.name());
      Request.mutable_inquiry()->set_list_known_passes(true);
      std::string Nothing;
      ASSIGN_OR_RETURN(Known, To.tryOut(Request, &Nothing));
      RETURN_IF_ERROR(statusOf(Known.Report));
    }
    Llvms.push_back({Toolchain, OldFlags(Known.Report)});
  }
  return absl::OkStatus();
}

bool Planner::isByName() const {
  return Options.Pipelines.empty() && !Options.Request.Command &&
         !Options.UsesRunLines;
}

/// Machine IR is past the optimiser, whatever the pipelines.
bool Planner::needsOwnStart(const std::string &Path) const {
  return Path.ends_with(".mir") && Commands[0].Tool != v1::TOOL_LLC &&
         !Options.UsesRunLines;
}

/// Only while its functions are selected and in SSA form can machine IR take
/// all the passes after instruction selection.
static bool isFreshlySelected(const std::string &MachineIR) {
  static const std::regex Ssa(R"(\nisSSA: +true)"),
      Other(R"(\n(isSSA: +false|noVRegs: +true)| G_[A-Z])");
  return std::regex_search(MachineIR, Ssa) &&
         !std::regex_search(MachineIR, Other);
}

std::vector<PastedCommand> Planner::commandsFor(const std::string &Path) const {
  std::vector<PastedCommand> Chosen = Commands, All;
  if (needsOwnStart(Path))
    Chosen = {
        {.Tool = v1::TOOL_LLC, .Arguments = {"-start-before=finalize-isel"}}};
  else if (std::optional<PastedCommand> Backend = commandForTemporary(Path);
           Backend && isByName())
    Chosen = {*Backend};
  for (PastedCommand &Command : Chosen) {
    Command.Input = Path;
    if (Options.Targets.empty())
      All.push_back(Command);
    for (const std::string &Target : Options.Targets)
      All.emplace_back(Command).retarget(Target);
  }
  return All;
}

v1::Sweep Planner::define(const std::vector<CorpusInput> &Inputs) const {
  v1::Sweep Sweep;
  Sweep.set_name(escapeIfBinary(Options.Name));
  Sweep.set_inputs(Inputs.size());
  Sweep.set_shard_count(Options.ShardCount);
  Sweep.set_lit(Options.UsesRunLines);
  Sha256 Plan;
  auto Add = [&](const std::string &Part) {
    Plan.add(fmt::format("{} {}", Part.size(), Part));
  };
  Add(Sweep.SerializeAsString());
  for (const auto &[Name, Value] : Options.Request.Labels) {
    (*Sweep.mutable_labels())[Name] = Value;
    Add(fmt::format("{}={}", Name, Value));
  }
  // Shards may have the corpus and the plugins in other places.
  for (const PastedCommand &Command : commandsFor("")) {
    v1::Request Request = draftRequest(Options.Request, Command);
    for (std::string &Plugin : *Request.mutable_plugins())
      Plugin = std::filesystem::path(Plugin).filename();
    Add(Request.SerializeAsString());
  }
  for (const Llvm &Each : Llvms)
    Add(Each.Toolchain.name() + " " + Each.Toolchain.version());
  for (const CorpusInput &Input : Inputs)
    Add(fmt::format("{} {}", Input.Size, Input.Path.substr(Input.NameStart)));
  Sweep.set_plan(Plan.hex());
  return Sweep;
}

absl::Status Planner::planRunLines(const std::string &Path, const Llvm &With,
                                   Entries &Made) const {
  absl::StatusOr<std::string> Test = readContent(Path);
  if (!Test.ok()) {
    Made.add("", v1::VERDICT_INVALID_INPUT, Entries::unreadable(Test.status()));
    return absl::OkStatus();
  }
  LitScript Script = readLitScript(*Test, With.Toolchain);
  if (isUtf16(*Test))
    Made.add("", v1::VERDICT_INVALID_INPUT, "it is UTF-16; save it as UTF-8");
  else if (Script.RunLines.empty())
    Made.add("", v1::VERDICT_SKIPPED, "the file has no RUN line");

  int First = Made.List.entries_size();
  for (LitCommand &Each : findLitCommands(Script.RunLines, Path)) {
    if (!Script.Obstacle.empty())
      Each.Obstacle = Script.Obstacle;
    if (!Each.Obstacle.empty()) {
      Made.add(Each.Text, v1::VERDICT_SKIPPED, Each.Obstacle);
      continue;
    }
    if (Each.Command.Tool == v1::TOOL_OPT)
      With.Translator.translate(Each.Command.Arguments);
    RETURN_IF_ERROR(Made.add(
        Each.Command, With.Toolchain.name(),
        Each.Source ? std::optional<int>(First + *Each.Source) : std::nullopt));
  }
  return absl::OkStatus();
}

absl::Status Planner::planCompilation(const CorpusInput::Command &Given,
                                      Entries &Made) const {
  if (!takesCompilations())
    return absl::InvalidArgumentError(
        "a compilation database has its own commands, so it cannot go with -p, "
        "--target, --lit or a command after --");
  absl::StatusOr<PastedCommand> Captured =
      Given.Words.empty()
          ? absl::FailedPreconditionError(
                "its command is empty, or has an open quote")
          : captureCompilation(Given.Words, Given.Folder, Options.Request, To);
  for (auto [Code, Verdict] :
       {std::pair{absl::StatusCode::kUnimplemented, v1::VERDICT_SKIPPED},
        {absl::StatusCode::kFailedPrecondition, v1::VERDICT_INVALID_INPUT},
        {absl::StatusCode::kAborted, v1::VERDICT_INCONCLUSIVE}})
    if (Captured.status().code() == Code) {
      Made.add(shellJoin(Given.Words), Verdict,
               std::string(Captured.status().message()));
      return absl::OkStatus();
    }
  RETURN_IF_ERROR(Captured.status());
  for (const std::string &Name : Options.Request.Llvms.empty()
                                     ? std::vector{Captured->Llvm}
                                     : Options.Request.Llvms)
    RETURN_IF_ERROR(Made.add(*Captured, Name));
  return absl::OkStatus();
}

absl::StatusOr<v1::EntryList> Planner::plan(const CorpusInput &Input,
                                            uint32_t Position) const {
  Entries Made(*this, Input, Position);
  if (Input.Verdict) {
    Made.add("", Input.Verdict, Input.Reason);
    return Made.List;
  }
  if (!Input.Commands.empty()) {
    for (const CorpusInput::Command &Each : Input.Commands)
      RETURN_IF_ERROR(planCompilation(Each, Made));
    return Made.List;
  }
  if (isByName() && isLinkTemporary(Input.Path) &&
      !commandForTemporary(Input.Path)) {
    Made.add("", v1::VERDICT_SKIPPED,
             "of the stages of a link, only *.3.import.bc and "
             "*.0.2.internalize.bc are checked");
    return Made.List;
  }
  if (needsOwnStart(Input.Path))
    if (absl::StatusOr<std::string> Text = readContent(Input.Path);
        Text.ok() && !isFreshlySelected(*Text)) {
      Made.add("", v1::VERDICT_SKIPPED,
               "it is not clear where this machine IR starts; use --lit or "
               "paste llc's command");
      return Made.List;
    }
  for (const Llvm &With : Llvms) {
    if (Options.UsesRunLines) {
      RETURN_IF_ERROR(planRunLines(Input.Path, With, Made));
      continue;
    }
    for (const PastedCommand &Command : commandsFor(Input.Path))
      RETURN_IF_ERROR(Made.add(Command, With.Toolchain.name()));
  }
  return Made.List;
}

} // namespace passblame
