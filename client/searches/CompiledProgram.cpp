#include "client/searches/CompiledProgram.h"

#include "client/base/Files.h"
#include "client/searches/Bisect.h"
#include "support/process/Scratch.h"
#include "support/text/Reasons.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"
#include "support/text/WrongCode.h"

#include <fmt/format.h>

namespace passblame {

/// A shell gives a higher status for a signal.
constexpr unsigned FirstSignal = 128;
constexpr int CannotTell = 125, CannotExecute = 126;

static bool links(const std::vector<std::string> &Command) {
  return std::ranges::none_of(Command, [](const std::string &Word) {
    return Word == "-c" || Word == "-S" || Word == "-E" || Word == "-cc1" ||
           Word == "-shared" || Word == "-r" || Word == "-emit-llvm" ||
           Word.starts_with("-flto");
  });
}

namespace {

/// Links an object as the user's command would, and runs the result.
struct ProgramTest {
  absl::StatusOr<ProcessResult> operator()(const std::string &Object,
                                           const TestStep &) const {
    Scratch Folder;
    std::vector<std::string> Link = Command;
    auto Input = std::ranges::find(Link, Source);
    *Input = Object;
    Link.insert(Input, {"-x", "none"});
    Link.insert(Link.end(), {"-w", "-o", Folder.path() / "program"});
    if (ProcessResult Linked = runToEnd(shellJoin(Link)); Linked.Status != 0)
      return ProcessResult{CannotTell, Linked.Log};

    Confinement Limits{{Folder.path()}};
    // The evaluator has run it in far fewer steps, and kept 1 MiB of output.
    Process Running("ulimit -c 0; ulimit -t 10; ulimit -f 4096; exec timeout "
                    "60 ./program >output 2>/dev/null",
                    {Folder.path(), IsConfined ? &Limits : nullptr});
    v1::ProgramRun Native;
    Native.set_exit_status(Running.wait());
    ASSIGN_OR_RETURN(*Native.mutable_output(),
                     readContent(Folder.path() / "output"));
    if (Native.exit_status() == CannotExecute &&
        Right.exit_status() != CannotExecute)
      return ProcessResult{CannotTell, "it does not run on this machine"};
    // A signal loses the output that is buffered, and targets trap differently.
    if (Right.is_signaled() && Native.exit_status() > FirstSignal)
      return ProcessResult{0};
    if (Right.has_any_status())
      Native.set_exit_status(Right.exit_status());
    if (Native.exit_status() == Right.exit_status() &&
        Native.output() == Right.output())
      return ProcessResult{0};
    v1::Counterexample Shown = compareRuns(Right, Native);
    std::string Text = fmt::format("the IR {}, but the compiled program {}",
                                   Shown.before(), Shown.after());
    if (Native.exit_status() != Right.exit_status() &&
        Native.output() != Right.output())
      Text += fmt::format(" and ends with status {}", Native.exit_status());
    return ProcessResult{1, Text};
  }

  std::vector<std::string> Command;
  std::string Source;
  v1::ProgramRun Right;
  bool IsConfined = true;
};

} // namespace

absl::StatusOr<v1::Report>
checkCompiledProgram(Connection &Service, const v1::Job &Checked,
                     const std::vector<std::string> &Command) {
  v1::Report Report = Checked.report();
  v1::Request Request = Checked.request();
  const std::string &Source = Request.module().name();
  if (Report.verdict() != v1::VERDICT_CLEAN || !Report.program_is_kept())
    return Report;
  if (!Request.has_origin() || !Request.codegen() || !links(Command) ||
      std::ranges::count(Command, Source) != 1) {
    Report.add_notes(
        "`main` behaves the same before and after the passes on IR; the "
        "machine code is run only for a clang command that links");
    return Report;
  }

  Request.clear_checks();
  Request.clear_metadata();
  UserTest Test{"./a.out", ProgramTest{Command, Source, Report.program(),
                                       Service.hasSandbox()}};
  Request.mutable_inquiry();
  Request.set_keep_output(true);
  ASSIGN_OR_RETURN(Connection::Trial Compiled, Service.tryOut(Request));
  Scratch Folder;
  std::string Object = Folder.path() / "program.o";
  RETURN_IF_ERROR(writeContent(Object, Compiled.Output));
  ASSIGN_OR_RETURN(ProcessResult Tested, Test.Run(Object, {}));
  if (Tested.Status != 1) {
    Report.add_notes(Tested.Status == 0
                         ? "`main` behaves the same before the passes, after "
                           "them, and as machine code"
                         : "the compiled program was not run: " +
                               escapeIfBinary(oneLine(Tested.Log)));
    return Report;
  }

  Request.clear_inquiry();
  Request.clear_keep_output();
  absl::StatusOr<v1::RecordRequest> Found =
      bisect(Service, Request, Test, Report);
  if (!Found.ok()) {
    setReason(Report, makeReason(v1::REASON_NATIVE_RUN_DIFFERS,
                                 {{"detail", Tested.Log}}));
    return Report;
  }
  v1::Finding &Guilty = *Found->mutable_report()->mutable_findings(0);
  Guilty.set_message(Tested.Log + "\n" + Guilty.message());
  if (Guilty.stage() == v1::TOOL_OPT)
    Guilty.set_guilt(v1::GUILT_EXPOSES);
  ASSIGN_OR_RETURN(v1::Job Stored, Service.record(*Found));
  return Stored.report();
}

} // namespace passblame
