#include "client/inputs/ClangCommand.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/cli/Console.h"
#include "client/inputs/clang/Pipelines.h"
#include "client/inputs/clang/Translate.h"
#include "client/inputs/command/WorkerChoice.h"
#include "server/Settings.h"
#include "support/process/Scratch.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <algorithm>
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

/// A stack dump has addresses and the name of the scratch folder.
static std::string beforeStackDump(const std::string &Log) {
  return firstLines(Log.substr(0, Log.find("PLEASE submit")));
}

static absl::Status explainFrontEnd(const Ending &Parsed) {
  if (Parsed.Log.find("Broken module found") != std::string::npos)
    return absl::FailedPreconditionError(
        "clang's front end writes invalid IR, so no pass can be judged:\n" +
        firstLines(Parsed.Log.substr(0, Parsed.Log.find("fatal error: "))));
  // The limit ends a process with SIGKILL, as the kernel does when out of
  // memory.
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

static double timeoutOf(const RequestOptions &Options) {
  return Options.Timeout > 0 ? Options.Timeout : DefaultTimeoutSeconds;
}

/// \p Rule is for make, and names the source, its headers and the like.
static absl::Status checkDependencies(const std::string &Rule,
                                      const fs::path &Folder) {
  std::string Lines = absl::StrReplaceAll(
      Rule, {{"\\ ", " "}, {"\\#", "#"}, {"$$", "$"}, {" ", "\n"}});
  for (absl::string_view File : absl::StrSplit(Lines, '\n', absl::SkipEmpty()))
    RETURN_IF_ERROR(checkInput(Folder / std::string(File)));
  return absl::OkStatus();
}

static absl::StatusOr<std::string> runFrontEnd(Compilation Run,
                                               const std::string &Output,
                                               const RequestOptions &Options) {
  // The bitcode of an invalid module may be unreadable, which explains nothing.
  std::erase(Run.Words, "-disable-llvm-verifier");
  std::string Rule = Output + ".d";
  if (Options.KeepsOutput)
    Run.Words.insert(Run.Words.end(),
                     {"-dependency-file", Rule, "-MT", "x", "-sys-header-deps",
                      "-module-file-deps"});
  constexpr double ExtraSeconds = 600;
  Ending Parsed =
      Run.run("-emit-llvm-bc -emit-llvm-uselists "
              "-disable-llvm-passes -o " +
                  shellQuote(Output),
              timeoutOf(Options) + ExtraSeconds, Options.MemoryLimit);
  if (Parsed.Status != 0)
    return explainFrontEnd(Parsed);
  RETURN_IF_ERROR(
      checkDependencies(readContent(Rule).value_or(""), Run.Setting.Folder));
  return readContent(Output);
}

absl::Status addImports(PastedCommand &Command, Connection &To) {
  v1::Request Request;
  Request.set_llvm(Command.Llvm);
  Request.mutable_module()->set_name(escapeIfBinary(Command.Input));
  Request.mutable_inquiry()->set_list_imports(true);
  Request.set_thin_index(escapeIfBinary(Command.ThinIndex));
  v1::File &Index = *Request.add_side_files();
  Index.set_name(Request.thin_index());
  ASSIGN_OR_RETURN(std::string Content, Command.read(Command.ThinIndex));
  RETURN_IF_ERROR(To.provide(Index, Content));
  std::string Nothing;
  ASSIGN_OR_RETURN(Connection::Trial Listed, To.tryOut(Request, &Nothing));
  RETURN_IF_ERROR(statusOf(Listed.Report));

  Command.SideFiles.push_back(Command.ThinIndex);
  // The worker says what is wrong with one that is not here.
  for (const std::string &Import : Listed.Report.imports())
    if (std::error_code Ignored; fs::exists(Command.Folder / Import, Ignored))
      Command.SideFiles.push_back(Import);
  return absl::OkStatus();
}

absl::StatusOr<PastedCommand>
captureCompilation(std::span<const std::string> Given, const fs::path &Folder,
                   const RequestOptions &Options, Connection &To) {
  Scratch Own;
  ASSIGN_OR_RETURN(Compilation Run, askDriver(Given, Folder, Own.path()));
  // Objects can be compared more closely than assembly.
  bool HasObjects =
      std::ranges::none_of(Run.Words, [](const std::string &Word) {
        return Word.starts_with("nvptx") || Word.starts_with("xcore");
      });
  if (Run.Action == "-S" && !Options.KeepsOutput && HasObjects)
    Run.Action = "-emit-obj";
  PastedCommand Command = translate(Run);
  if (Command.Input == "-")
    return absl::UnimplementedError("clang has to read its source twice, so it "
                                    "cannot take standard input");
  Command.Folder = Run.Setting.Folder;
  // For a source that is IR, clang lists no dependencies.
  RETURN_IF_ERROR(checkInput(Command.Folder / Command.Input));
  Command.Origin.set_command(
      escapeIfBinary(shellJoin({Given.begin(), Given.end()})));
  ASSIGN_OR_RETURN(Command.Llvm,
                   Options.Llvms.empty()
                       ? workerFor(Run.Words[0], Run.Setting, "", To)
                       : Options.Llvms[0]);

  std::string Output = Own.path() / "output";
  if (!Command.ThinIndex.empty()) {
    RETURN_IF_ERROR(addImports(Command, To));
  } else {
    ASSIGN_OR_RETURN(Command.Captured[Command.Input],
                     runFrontEnd(Run, Output, Options));
    ASSIGN_OR_RETURN(*Command.Origin.mutable_difference(),
                     comparePipelines(Run, Command, Options, To));
  }
  if (!Options.ComparesReplay)
    return Command;

  // A pass that hangs in the replay hangs in clang too.
  Ending Whole = Run.run(Run.Action + " -w -o " + shellQuote(Output),
                         timeoutOf(Options), Options.MemoryLimit);
  if (Whole.Status != 0) {
    Command.Origin.set_failure(join(
        {fmt::format("status {}", Whole.Status), beforeStackDump(Whole.Log)},
        "\n"));
    return Command;
  }
  Command.Origin.set_output("<what clang emits>");
  Command.SideFiles.push_back(Command.Origin.output());
  ASSIGN_OR_RETURN(Command.Captured[Command.Origin.output()],
                   readContent(Output));
  return Command;
}

} // namespace passblame
