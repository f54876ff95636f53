#include "client/inputs/OtherCommand.h"

#include "client/base/Files.h"
#include "client/inputs/command/ResponseFiles.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "support/Findings.h"
#include "support/process/InstalledTool.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// rustup's rustc starts another, which the folder or a first word such as
/// +nightly chooses. This takes that word off \p Arguments.
static std::string findRealRustc(const std::string &Program, Words &Arguments,
                                 const Launch &Launcher) {
  Words Question{Program, "-vV"};
  if (!Arguments.empty() && Arguments[0].starts_with('+')) {
    Question.insert(Question.begin() + 1, Arguments[0]);
    Arguments.erase(Arguments.begin());
  }
  return inspectTool(Program, Launcher.shell(versionQuestion(Question)),
                     Launcher.Folder)
      .Path;
}

/// Each line of an @FILE is one argument.
static absl::StatusOr<Words> expandArgumentFiles(const Words &Arguments,
                                                 const fs::path &Folder) {
  Words All;
  for (std::string_view Word : Arguments) {
    if (!consume(Word, "@")) {
      All.emplace_back(Word);
      continue;
    }
    ASSIGN_OR_RETURN(std::string Text, readText(Folder / Word));
    for (std::string_view Line : split(Text))
      All.push_back(withoutCarriageReturn(std::string(Line)));
  }
  return All;
}

static absl::Status checkGeneratesCode(const Words &Arguments) {
  std::string Kinds;
  for (size_t I = 0; I < Arguments.size(); ++I)
    if (Arguments[I].starts_with("--emit=") ||
        (I > 0 && Arguments[I - 1] == "--emit"))
      Kinds += Arguments[I] + ",";
  if (Kinds.empty() ||
      RE2::PartialMatch(Kinds, "(^|[=,])(link|obj|asm|llvm-(bc|ir))[=,]"))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the command compiles no code with LLVM's passes; add --emit=link");
}

/// The first argument that is a file, and not the value of an option.
static absl::StatusOr<std::string> findSource(const Words &Arguments,
                                              const fs::path &Folder) {
  std::error_code Ignored;
  for (size_t I = 0; I < Arguments.size(); ++I)
    if (!Arguments[I].starts_with('-') &&
        (I == 0 || Arguments[I - 1] != "-o") && !contains(Arguments[I], "=") &&
        fs::is_regular_file(Folder / Arguments[I], Ignored))
      return Arguments[I];
  return absl::FailedPreconditionError(
      "the command names no source file that exists; the compiler runs several "
      "times, so it cannot take standard input");
}

static std::string titleOfCrate(const Words &Arguments,
                                const std::string &Source) {
  std::string Name = fs::path(Source).stem();
  for (size_t I = 0; I < Arguments.size(); ++I)
    if (std::string_view Word = Arguments[I]; consume(Word, "--crate-name="))
      Name = Word;
    else if (Word == "--crate-name" && I + 1 < Arguments.size())
      Name = Arguments[I + 1];
  return fmt::format("{}{} ({})", CratePrefix, Name, Source);
}

absl::StatusOr<Draft> draftInPlace(const Launch &Launcher,
                                   const std::string &Toolchain,
                                   Connection &Service) {
  const std::string &Typed = Launcher.Words[0];
  std::string Program = findProgram(Typed, Launcher);
  if (Program.empty())
    return absl::InvalidArgumentError(
        "there is no program '" + Typed + "'" +
        (contains(Typed, " ") ? "; leave out the quotes" : ""));
  Words Arguments(Launcher.Words.begin() + 1, Launcher.Words.end());
  if (fs::path(Program).filename() == "rustc") {
    Program = findRealRustc(Program, Arguments, Launcher);
    ASSIGN_OR_RETURN(Arguments,
                     expandArgumentFiles(Arguments, Launcher.Folder));
    RETURN_IF_ERROR(checkGeneratesCode(Arguments));
  } else {
    ASSIGN_OR_RETURN(Arguments,
                     expandResponseFiles(Arguments, Launcher.Folder));
  }
  ASSIGN_OR_RETURN(v1::Toolchain Own,
                   Service.addOwnCompiler(Program, Launcher.Environment));

  Draft InPlace{.Folder = Launcher.Folder};
  ASSIGN_OR_RETURN(InPlace.Module, findSource(Arguments, Launcher.Folder));
  v1::Request &Request = InPlace.Request;
  Request.set_compiler(Own.programs(0));
  if (Request.compiler() == "rustc")
    InPlace.Title = titleOfCrate(Arguments, InPlace.Module);
  Request.set_llvm(Toolchain.empty() ? Own.name() : Toolchain);
  Request.set_codegen(true);
  Request.mutable_arguments()->Assign(Arguments.begin(), Arguments.end());
  Request.mutable_place()->set_folder(
      escapeIfBinary(fs::absolute(Launcher.Folder / ".").lexically_normal()));
  Request.mutable_origin()->set_command(
      escapeIfBinary(shellJoin(Launcher.Words)));
  return InPlace;
}

static bool isOtherCommand(const UserInput &In, const InputContext &) {
  return In.Command.has_value();
}

static Drafts readOtherCommand(const UserInput &In,
                               const InputContext &Context) {
  ASSIGN_OR_RETURN(Launch Launcher, readLaunch(*In.Command));
  std::vector<Draft> All;
  for (const std::string &Llvm :
       Context.Llvms.empty() ? Words{""} : Context.Llvms) {
    ASSIGN_OR_RETURN(All.emplace_back(),
                     draftInPlace(Launcher, Llvm, Context.Service));
  }
  return All;
}

const InputKind OtherCommand{isOtherCommand, readOtherCommand,
                             /*HasOwnTarget=*/true};

} // namespace passblame
