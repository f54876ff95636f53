#include "client/inputs/Input.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/inputs/ClangCommand.h"
#include "client/inputs/LtoLink.h"
#include "client/inputs/clang/Driver.h"
#include "client/inputs/command/WorkerChoice.h"
#include "support/text/EnumNames.h"

#include <algorithm>
#include <filesystem>

namespace passblame {

PastedCommand commandForFile(const std::string &File,
                             const std::optional<std::string> &Pipeline) {
  if (File.ends_with(".mir") && !Pipeline)
    return {.Tool = v1::TOOL_LLC, .Input = File};
  return {.Input = File,
          .Arguments = {"-passes=" + Pipeline.value_or("default<O2>")}};
}

absl::StatusOr<PastedCommand> pastedTool(std::span<const std::string> Words,
                                         const RequestOptions &Options,
                                         Connection &To) {
  ASSIGN_OR_RETURN(Launch Setting, readLaunch(Words));
  ASSIGN_OR_RETURN(PastedCommand Command, parseCommand(Setting.Words));
  Command.Folder = Setting.Folder;
  if (Options.Llvms.empty()) {
    ASSIGN_OR_RETURN(Command.Llvm,
                     workerFor(Setting.Words[0], Setting, Command.Llvm, To));
  }
  return Command;
}

static absl::StatusOr<PastedCommand> commandOf(const RequestOptions &Options,
                                               Connection &To) {
  if (!Options.Command) {
    if (Options.Files.size() == 1)
      return commandForFile(Options.Files[0], Options.Pipeline);
    return absl::InvalidArgumentError(
        Options.Files.empty()
            ? "name a module, or - for standard input, or paste a command "
              "after --"
            : "name one module; sweep takes many, and --lto those of a link");
  }
  if (Options.Pipeline || !Options.Files.empty())
    return absl::InvalidArgumentError(
        "give either a file with -p or a command after --, not both");
  if (!mayBeClang(*Options.Command))
    return pastedTool(*Options.Command, Options, To);
  absl::StatusOr<PastedCommand> Captured =
      captureCompilation(*Options.Command, {}, Options, To);
  if (absl::IsUnimplemented(Captured.status()))
    return absl::InvalidArgumentError(Captured.status().message());
  return Captured;
}

absl::StatusOr<std::vector<PastedCommand>>
commandsOf(const RequestOptions &Options, Connection &To) {
  if (!Options.Target.empty() &&
      (!Options.Lto.empty() ||
       (Options.Command && mayBeClang(*Options.Command))))
    return absl::InvalidArgumentError("a compilation or a link has its own "
                                      "target, so it cannot go with --target");
  if (Options.Target.find(',') != std::string::npos)
    return absl::InvalidArgumentError(
        "--target takes one triple here; sweep takes several");
  if (!Options.Lto.empty())
    return captureLink(Options, To);
  ASSIGN_OR_RETURN(PastedCommand Only, commandOf(Options, To));
  if (!Options.Target.empty())
    Only.retarget(Options.Target);
  return std::vector{std::move(Only)};
}

absl::StatusOr<PastedCommand>
onlyCommandOf(RequestOptions Options, Connection &To, const char *Purpose) {
  if (Options.Llvms.size() > 1)
    return absl::InvalidArgumentError(Purpose + std::string(" takes one LLVM"));
  Options.ComparesReplay = false;
  ASSIGN_OR_RETURN(std::vector<PastedCommand> All, commandsOf(Options, To));
  if (All.size() > 1)
    return absl::InvalidArgumentError(
        Purpose + std::string(" takes one ThinLTO backend; paste clang's "
                              "command for it, with -fthinlto-index"));
  return std::move(All[0]);
}

v1::Request draftRequest(const RequestOptions &Options,
                         const PastedCommand &Command) {
  v1::Request Request;
  Request.mutable_module()->set_name(
      Command.Input == "-" ? "<stdin>" : escapeIfBinary(Command.Input));
  Request.set_tool(Command.Tool);
  Request.set_llvm(Options.Llvms.empty() ? Command.Llvm : Options.Llvms[0]);
  for (const std::string &Argument : Command.Arguments)
    Request.add_arguments(escapeIfBinary(Argument));
  if (Options.WritesText)
    Request.add_arguments("-S");
  std::vector<std::filesystem::path> Plugins(Command.Plugins.begin(),
                                             Command.Plugins.end());
  for (std::filesystem::path &Plugin : Plugins)
    Plugin = Command.Folder / Plugin;
  Plugins.insert(Plugins.end(), Options.Plugins.begin(), Options.Plugins.end());
  for (const std::filesystem::path &Plugin : Plugins)
    Request.add_plugins(escapeIfBinary(std::filesystem::absolute(Plugin)));

  for (const std::string &Check : Options.Checks)
    Request.add_checks(named<v1::Check>(Check));
  Request.mutable_metadata()->Add(Options.Metadata.begin(),
                                  Options.Metadata.end());
  Request.set_debug_info(named<v1::DebugInfo>(Options.DebugInfo));
  Request.set_codegen(Options.Codegen || Command.CodegenLevel);
  if (Command.CodegenLevel)
    Request.set_codegen_level(*Command.CodegenLevel);
  if (Command.Tuning.ByteSizeLong())
    *Request.mutable_tuning() = Command.Tuning;
  Request.set_thin_index(escapeIfBinary(Command.ThinIndex));
  if (!Command.Origin.command().empty())
    *Request.mutable_origin() = Command.Origin;
  Request.set_exhaustive(Options.Exhaustive);
  Request.set_keep_output(Options.KeepsOutput);
  Request.set_timeout_seconds(Options.Timeout);
  Request.set_memory_limit_mib(Options.MemoryLimit);
  return Request;
}

absl::Status provideSideFiles(const PastedCommand &Command,
                              v1::Request &Request, Connection &To) {
  for (const auto &Names :
       {namedFiles(Command.Arguments, Command.Folder), Command.SideFiles})
    for (const std::string &Name : Names) {
      ASSIGN_OR_RETURN(std::string Content, Command.read(Name));
      v1::File &File = *Request.add_side_files();
      File.set_name(escapeIfBinary(Name));
      RETURN_IF_ERROR(To.provide(File, Content));
    }
  return absl::OkStatus();
}

absl::StatusOr<v1::Request> provideRequest(const RequestOptions &Options,
                                           const PastedCommand &Command,
                                           Connection &To) {
  v1::Request Request = draftRequest(Options, Command);
  for (const std::string &Plugin : Request.plugins())
    RETURN_IF_ERROR(checkInput(Plugin));
  ASSIGN_OR_RETURN(std::string Module, Command.read(Command.Input));
  RETURN_IF_ERROR(To.provide(*Request.mutable_module(), Module));
  RETURN_IF_ERROR(provideSideFiles(Command, Request, To));
  return Request;
}

} // namespace passblame
