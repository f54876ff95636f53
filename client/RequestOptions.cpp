#include "client/RequestOptions.h"

#include "client/Files.h"
#include "proto/Names.h"

#include <filesystem>
#include <unistd.h>

namespace passblame {

PastedCommand commandForFile(const std::string &File,
                             const std::optional<std::string> &Pipeline) {
  if (File.ends_with(".mir") && !Pipeline)
    return {.Tool = v1::TOOL_LLC, .Input = File};
  return {.Input = File,
          .Arguments = {"-passes=" + Pipeline.value_or("default<O2>")}};
}

static absl::StatusOr<PastedCommand> commandOf(const RequestOptions &Options) {
  if (Options.Command) {
    if (Options.Pipeline || !Options.File.empty())
      return absl::InvalidArgumentError(
          "give either a file with -p or a command after --, not both");
    return parseCommand(*Options.Command);
  }
  if (Options.File.empty())
    return absl::InvalidArgumentError(
        "name a module, or - for standard input, or paste a command after --");
  return commandForFile(Options.File, Options.Pipeline);
}

absl::StatusOr<Draft> draftRequest(const RequestOptions &Options) {
  ASSIGN_OR_RETURN(PastedCommand Command, commandOf(Options));
  return draftRequest(Options, std::move(Command));
}

Draft draftRequest(const RequestOptions &Options, PastedCommand Command) {
  Draft Drafted{.Llvms = Options.Llvms,
                .Input = Command.Input,
                .SideFiles = namedFiles(Command.Arguments)};
  if (Drafted.Llvms.empty())
    Drafted.Llvms = {Command.Llvm};

  v1::Request &Request = Drafted.Request;
  Request.mutable_module()->set_name(
      Command.Input == "-" ? "<stdin>" : escapeIfBinary(Command.Input));
  Request.set_tool(Command.Tool);
  for (const std::string &Argument : Command.Arguments)
    Request.add_arguments(escapeIfBinary(Argument));
  if (Options.WritesText)
    Request.add_arguments("-S");
  Command.Plugins.insert(Command.Plugins.end(), Options.Plugins.begin(),
                         Options.Plugins.end());
  for (const std::string &Plugin : Command.Plugins)
    Request.add_plugins(escapeIfBinary(std::filesystem::absolute(Plugin)));
  for (const std::string &Check : Options.Checks)
    Request.add_checks(named<v1::Check>(Check));
  Request.set_debug_info(named<v1::DebugInfo>(Options.DebugInfo));
  Request.set_codegen(Options.Codegen);
  Request.set_exhaustive(Options.Exhaustive);
  Request.set_timeout_seconds(Options.Timeout);
  Request.set_memory_limit_mib(Options.MemoryLimit);
  return Drafted;
}

absl::StatusOr<std::string> readModule(const Draft &Drafted) {
  if (Drafted.Input == "-" && isatty(STDIN_FILENO))
    return absl::InvalidArgumentError(
        "no input is named, and standard input is a terminal");
  return readContent(Drafted.Input);
}

absl::Status provideSideFiles(Draft &Drafted, Connection &To) {
  for (const std::string &Path : Drafted.SideFiles) {
    ASSIGN_OR_RETURN(std::string Content, readContent(Path));
    v1::File &File = *Drafted.Request.add_side_files();
    File.set_name(escapeIfBinary(Path));
    RETURN_IF_ERROR(To.provide(File, Content));
  }
  return absl::OkStatus();
}

} // namespace passblame
