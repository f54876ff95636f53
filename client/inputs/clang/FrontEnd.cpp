#include "client/inputs/clang/FrontEnd.h"

#include "client/base/Files.h"
#include "client/base/Output.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <csignal>
#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;

static std::string firstLines(const std::string &Log) {
  constexpr int Kept = 20;
  size_t End = 0;
  for (int Line = 0; Line < Kept && End != std::string::npos; ++Line)
    End = Log.find('\n', End + 1);
  return escapeIfBinary(shortened(Log.substr(0, End), 4000));
}

/// A stack dump has addresses and the name of the scratch folder, which differ
/// from run to run.
static std::string beforeStackDump(const std::string &Log) {
  return firstLines(Log.substr(0, Log.find("PLEASE submit")));
}

static absl::Status explainFrontEnd(const ProcessResult &Parsed) {
  if (Parsed.Log.find("Broken module found") != std::string::npos)
    return absl::FailedPreconditionError(
        "clang's front end writes invalid IR, so no pass can be judged:\n" +
        firstLines(Parsed.Log.substr(0, Parsed.Log.find("fatal error: "))));
  // The CPU limit sends SIGKILL, as does a kernel that is out of memory.
  if (Parsed.Status == 128 + SIGKILL || Parsed.Status == 128 + SIGXCPU)
    return absl::AbortedError("clang's front end was killed before any pass "
                              "ran; if it needs more time, raise --timeout");
  if (Parsed.Status == 1 &&
      Parsed.Log.find("PLEASE submit") == std::string::npos)
    return absl::FailedPreconditionError("the source does not compile:\n" +
                                         firstLines(Parsed.Log));
  // The first entry of the dump only repeats the command.
  size_t Where = Parsed.Log.find("\n1.\t");
  std::string Dump =
      Where == std::string::npos ? "" : Parsed.Log.substr(Where + 1);
  return absl::AbortedError(
      join({"clang's front end crashes, before any pass:",
            beforeStackDump(Parsed.Log),
            firstLines(Dump.substr(0, Dump.find("\nStack dump")))},
           "\n"));
}

/// Fails if the output would replace a file that the compilation reads. \p Rule
/// is clang's rule for make, which names the source, its headers and the like.
static absl::Status checkDependencies(const std::string &Rule,
                                      const fs::path &Folder) {
  std::string Lines = absl::StrReplaceAll(
      Rule, {{"\\ ", " "}, {"\\#", "#"}, {"$$", "$"}, {" ", "\n"}});
  for (absl::string_view File : absl::StrSplit(Lines, '\n', absl::SkipEmpty()))
    RETURN_IF_ERROR(checkInput(Folder / std::string(File)));
  return absl::OkStatus();
}

absl::StatusOr<std::string> runFrontEnd(Compilation Run,
                                        const std::string &Output,
                                        const v1::Request &Template) {
  // The bitcode of an invalid module may be unreadable, which explains nothing.
  std::erase(Run.Words, "-disable-llvm-verifier");
  std::string Rule = Output + ".d";
  if (Template.keep_output())
    Run.Words.insert(Run.Words.end(),
                     {"-dependency-file", Rule, "-MT", "x", "-sys-header-deps",
                      "-module-file-deps"});
  constexpr double ExtraSeconds = 600;
  ProcessResult Parsed =
      Run.run("-emit-llvm-bc -emit-llvm-uselists "
              "-disable-llvm-passes -o " +
                  shellQuote(Output),
              timeoutOf(Template) + ExtraSeconds, Template.memory_limit_mib());
  if (Parsed.Status != 0)
    return explainFrontEnd(Parsed);
  RETURN_IF_ERROR(
      checkDependencies(readContent(Rule).value_or(""), Run.Launcher.Folder));
  return readContent(Output);
}

absl::Status addClangsResult(const Compilation &Run, const std::string &Output,
                             const v1::Request &Template, Draft &Command) {
  // A pass that hangs in the replay hangs in clang too, so this is limited.
  ProcessResult Whole =
      Run.run(Run.Action + " -w -o " + shellQuote(Output), timeoutOf(Template),
              Template.memory_limit_mib());
  v1::Origin &Origin = *Command.Request.mutable_origin();
  if (Whole.Status != 0) {
    Origin.set_failure(join(
        {fmt::format("status {}", Whole.Status), beforeStackDump(Whole.Log)},
        "\n"));
    return absl::OkStatus();
  }
  Origin.set_output("<what clang emits>");
  Command.SideFiles.push_back(Origin.output());
  ASSIGN_OR_RETURN(Command.Captured[Origin.output()], readContent(Output));
  return absl::OkStatus();
}

} // namespace passblame
