#include "client/inputs/clang/FrontEnd.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/inputs/command/MakeRule.h"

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

static void askForRule(Compilation &Run, const std::string &Rule) {
  Run.Words.insert(Run.Words.end(), {"-dependency-file", Rule, "-MT", "x",
                                     "-sys-header-deps", "-module-file-deps"});
}

std::vector<fs::path> listSources(Compilation Run, const std::string &Output,
                                  const v1::Request &Template) {
  askForRule(Run, Output);
  if (Run.run("-Eonly", timeoutOf(Template), Template.memory_limit_mib())
          .Status != 0)
    return {};
  return readRule(Output, Run.Launcher.Folder);
}

absl::StatusOr<std::string> runFrontEnd(Compilation Run,
                                        const std::string &Output,
                                        const v1::Request &Template) {
  // The bitcode of an invalid module may be unreadable, which explains nothing.
  std::erase(Run.Words, "-disable-llvm-verifier");
  std::string Rule = Output + ".d";
  if (Template.keep_output())
    askForRule(Run, Rule);
  constexpr double ExtraSeconds = 600;
  ProcessResult Parsed =
      Run.run("-emit-llvm-bc -emit-llvm-uselists "
              "-disable-llvm-passes -o " +
                  shellQuote(Output),
              timeoutOf(Template) + ExtraSeconds, Template.memory_limit_mib());
  if (Parsed.Status != 0)
    return explainFrontEnd(Parsed);
  // The output must not replace a file that the compilation reads.
  for (const fs::path &File : readRule(Rule, Run.Launcher.Folder))
    RETURN_IF_ERROR(checkInput(File));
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
