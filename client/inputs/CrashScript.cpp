// The script that clang writes when it crashes. It may come with a stranger's
// bug report, so no shell runs it, and its command is confined.

#include "client/base/Files.h"
#include "client/inputs/ClangCommand.h"
#include "client/inputs/clang/Driver.h"
#include "client/inputs/command/NamedCompiler.h"
#include "support/text/ShellLine.h"
#include "support/text/Views.h"

#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

static absl::StatusOr<Words> readCommand(const std::string &Path,
                                         std::string_view Script) {
  std::string Line;
  for (std::string_view Each : split(Script))
    if (!trimmed(Each).starts_with('#'))
      Line.append(Each).push_back('\n');
  absl::StatusOr<std::vector<ShellCommand>> Commands = parseShellLine(Line);
  if (!Commands.ok() || Commands->size() != 1 ||
      Commands->front().Words.size() < 3 ||
      Commands->front().Words[1] != "-cc1")
    return absl::FailedPreconditionError(
        Path +
        " is not a crash script of clang, which has one `clang -cc1` command");
  return Commands->front().Words;
}

/// Only the user may name code to load.
static absl::Status dropPlugins(Words &Command, const std::string &Path,
                                const v1::Request &Template) {
  for (std::string_view Word : Command) {
    if (Word.starts_with('@') || Word == "--load" || contains(Word, "-load=") ||
        contains(Word, "-load-pass-plugin"))
      return absl::FailedPreconditionError(
          fmt::format("{} loads code or more options, with {}; if you trust "
                      "it, paste its command after --",
                      Path, Word));
    if (consume(Word, "-fpass-plugin=") && Template.plugins().empty())
      return absl::InvalidArgumentError(fmt::format(
          "{} needs the plugin {}, and passblame loads only what you "
          "name; add --load-pass-plugin with the path of your copy",
          Path, Word));
  }
  dropOptions(Command, "-fpass-plugin= -load -plugin -add-plugin",
              "-load -plugin -add-plugin");
  return absl::OkStatus();
}

static bool isCrashScript(const UserInput &In, const InputContext &Context) {
  return !Context.Corpus && In.Files.size() == 1 &&
         In.Files[0].ends_with(".sh");
}

static Drafts readCrashScript(const UserInput &In,
                              const InputContext &Context) {
  const std::string &Path = In.Files[0];
  if (!Context.Pipelines.empty())
    return absl::InvalidArgumentError(
        "a crash script has its own passes, so it cannot go with -p");
  ASSIGN_OR_RETURN(std::string Script, readText(Path));
  ASSIGN_OR_RETURN(Words Command, readCommand(Path, Script));
  RETURN_IF_ERROR(dropPlugins(Command, Path, Context.Template));

  fs::path Folder = fs::absolute(Path).lexically_normal().parent_path();
  Command.back() = fs::path(Command.back()).filename();
  fs::path Source = Folder / Command.back();
  if (std::error_code Ignored; !fs::is_regular_file(Source, Ignored))
    return absl::FailedPreconditionError(fmt::format(
        "{} needs its preprocessed source {} beside it", Path, Command.back()));

  std::string Version(
      before(after(before(Script, "\n"), "clang version "), " "));
  ASSIGN_OR_RETURN(
      Command[0],
      findNamedCompiler(
          {"clang", Command[0], std::string(trimmed(Version)), Path}, Context));
  // With modules, clang copies the headers into a folder beside the source.
  return readClangInput(
      {Command,
       Folder,
       {{Source, fs::path(Source).replace_extension(".cache")}}},
      Context);
}

const InputKind CrashScript{isCrashScript, readCrashScript,
                            /*HasOwnTarget=*/true};

} // namespace passblame
