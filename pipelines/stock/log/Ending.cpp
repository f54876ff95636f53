#include "pipelines/stock/log/Ending.h"

#include "pipelines/blame/Runner.h"
#include "pipelines/blame/Symptom.h"
#include "pipelines/stock/log/Stack.h"
#include "support/text/Excerpt.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <csignal>
#include <fmt/format.h>
#include <re2/re2.h>

namespace passblame {

using Lines = std::vector<std::string>;

/// Without the heap addresses, which differ on every run.
static std::string excerpt(const Lines &All, unsigned MaxLines = 12) {
  static const RE2 Address("0x[57][0-9a-f]{11}");
  std::string Text = firstLines(join(All, "\n"), MaxLines);
  RE2::GlobalReplace(&Text, Address, "0x...");
  return Text;
}

std::string verifierMessage(const Lines &Printed) {
  constexpr unsigned MaxLines = 8;
  Lines Kept;
  for (std::string_view Line : Printed) {
    if (consume(Line, "*** Bad machine code: ")) {
      if (!Kept.empty() && Kept.back().starts_with("- "))
        break;
      Kept = {std::string(before(Line, " ***"))};
    } else if (!startsWithAny(Line, {"- function: ", "in function "})) {
      Kept.emplace_back(Line);
    }
  }
  return excerpt(Kept, MaxLines);
}

/// What LLVM has given as the cause of a fatal error, if there was one.
static std::string fatalError(const Messages &Said) {
  Lines Text;
  for (std::string_view Line : Said.Death) {
    bool IsFirst =
        Text.empty() &&
        (consume(Line, "LLVM ERROR: ") || consume(Line, "rustc-LLVM ERROR: ") ||
         consume(Line, "fatal error: error in backend: "));
    if (!IsFirst && (Text.empty() || Messages::startsDeath(Line)))
      break;
    Text.emplace_back(Line);
  }
  return excerpt(Text);
}

namespace {

class Ending {
public:
  Ending(const Log &Traced, const ToolExit &Exit, const v1::Request &Request,
         const std::string &Program)
      : Traced(Traced), Said(Traced.Said), Exit(Exit), Request(Request),
        Program(Program), Fatal(fatalError(Said)) {}

  v1::RunResult explain() const {
    if (Exit.WasCut != ToolExit::Cut::No)
      return atTimeLimit();
    // No pass can send these: they come from an operator or from the kernel.
    for (int Signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGXFSZ})
      if (Exit.Signal == Signal)
        return rejection(v1::REASON_KILLED, {{"detail", describeExit()}});
    if (isOutOfMemory())
      return outOfMemory();
    if (Traced.count() == 0)
      return beforePasses();
    if (Traced.Now == Log::Phase::VerifyingMachineCode)
      return inVerifier(v1::FINDING_KIND_MACHINE_VERIFIER);
    // In clang, the code generator's verifier has no label to know it by.
    bool IsVerifying = Traced.Now == Log::Phase::VerifyingLastPass ||
                       Traced.Now == Log::Phase::VerifyingIR;
    if (startsWithAny(Fatal,
                      {"Broken function found", "Broken module found"}) ||
        (IsVerifying && isInVerifier()))
      return inVerifier(v1::FINDING_KIND_VERIFIER);
    if (isRefusal())
      return refusal();
    if (std::optional<unsigned> Guilty = runningPass())
      return inPass(*Guilty);
    return rejection(v1::REASON_COMPILER_DIES_OUTSIDE_PASSES,
                     {{"program", Program}, {"detail", ownWords()}});
  }

private:
  static v1::RunResult rejection(v1::ReasonCode Code, const Facts &Known = {}) {
    v1::RunResult Result;
    *Result.mutable_reason() = makeReason(Code, Known);
    return Result;
  }

  v1::RunResult failure(unsigned Execution, v1::FindingKind Kind,
                        const std::string &Message) const {
    v1::RunResult Result;
    v1::Failure &Failed = *Result.add_failures();
    *Failed.mutable_finding() = Traced.site(Execution);
    Failed.mutable_finding()->set_kind(Kind);
    Failed.mutable_finding()->set_message(Message);
    Failed.mutable_window()->set_last(boundaryBefore(Execution));
    addStack(Said.Death, *Failed.mutable_finding());
    Result.set_resident_mib(Exit.MibBeforeLastStep);
    return Result;
  }

  bool hasPrinted(std::string_view Text) const {
    auto Has = [&](const std::string &Line) { return contains(Line, Text); };
    return std::ranges::any_of(Said.Death, Has) ||
           std::ranges::any_of(Said.Last, Has);
  }

  bool isInVerifier() const {
    return hasPrinted("llvm::verifyFunction(") ||
           hasPrinted("llvm::verifyModule(") || hasPrinted("'Module Verifier'");
  }

  /// With the words of an assertion or of a call of exit.
  std::string describeExit() const {
    if (!Fatal.empty())
      return Fatal;
    std::string End = Exit.Signal ? describeSignal(Exit.Signal)
                                  : describeExitStatus(Exit.Status);
    if (Exit.Signal && Exit.Signal != SIGABRT)
      return End;
    return join({excerpt({Said.Last.begin(), Said.Last.end()}), End}, "\n");
  }

  /// All that the compiler has said about its end, without the frames.
  std::string ownWords() const {
    Lines Text = Said.Error.empty() ? Said.Recent : Said.Error;
    static const RE2 Place(R"([1-9]\d*\.\t.*)", RE2::Latin1);
    for (const std::string &Line : Said.Death)
      if (RE2::FullMatch(Line, Place))
        Text.push_back(Line);
    std::string End = Exit.Signal ? describeSignal(Exit.Signal) : "";
    std::string Words = join({excerpt(Text, 20), Fatal, End}, "\n");
    return Words.empty() ? describeExitStatus(Exit.Status) : Words;
  }

  /// The execution that was under way. In the code generator, the stack dump
  /// knows best, as one pass can run others.
  std::optional<unsigned> runningPass() const {
    static const RE2 Entry(R"(\d+\.\tRunning pass '(.*?)' on .*)", RE2::Latin1);
    std::string Label;
    for (const std::string &Line : Said.Death)
      RE2::FullMatch(Line, Entry, &Label);
    // No line shows it, but the printer writes the module's data at the end.
    bool IsFinishing = hasPrinted("AsmPrinter::doFinalization(");
    for (unsigned Number = Traced.count(); Number > 0; --Number) {
      const std::string &Each = *Traced.at(Number).Label;
      if (IsFinishing ? Each.ends_with("Assembly Printer") : Each == Label)
        return Number;
    }
    if (Traced.Now == Log::Phase::InPass && Label.empty())
      return Traced.count();
    return std::nullopt;
  }

  v1::RunResult inPass(unsigned Execution) const {
    if (Said.HasUnknownCpu && !Fatal.empty())
      return rejection(v1::REASON_CPU_OF_OTHER_TARGET, {{"detail", Fatal}});
    v1::RunResult Result =
        failure(Execution, v1::FINDING_KIND_CRASH, describeExit());
    if (hasPrinted("AsmPrinter::doFinalization("))
      Result.mutable_failures(0)->mutable_finding()->clear_function();
    return Result;
  }

  v1::RunResult atTimeLimit() const {
    bool IsInPass = Traced.Now == Log::Phase::InPass;
    if (Exit.WasCut == ToolExit::Cut::Stalled)
      return rejection(
          v1::REASON_STALLED,
          {{"pass", IsInPass ? *Traced.at(Traced.count()).Label : Program}});
    std::string Seconds = fmt::format("{:g}", Request.timeout_seconds());
    if (!IsInPass || Exit.CpuSecondsInLastStep < Request.timeout_seconds() / 2)
      return rejection(v1::REASON_TIME_LIMIT, {{"seconds", Seconds}});
    return failure(Traced.count(), v1::FINDING_KIND_HANG,
                   "one execution used over half of the time limit of " +
                       Seconds + " s");
  }

  bool isOutOfMemory() const {
    return Fatal.starts_with("out of memory") || hasPrinted("std::bad_alloc") ||
           hasPrinted("memory allocation of ");
  }

  v1::RunResult outOfMemory() const {
    std::string Mib = std::to_string(Request.memory_limit_mib());
    if (Traced.Now != Log::Phase::InPass)
      return rejection(v1::REASON_MODULE_NEEDS_MEMORY, {{"mib", Mib}});
    return failure(Traced.count(), v1::FINDING_KIND_OUT_OF_MEMORY,
                   "an allocation failed under the memory limit of " + Mib +
                       " MiB");
  }

  /// The finding names the last pass, which is only a suspect so far.
  v1::RunResult inVerifier(v1::FindingKind Kind) const {
    bool HasCrashed = Fatal.empty();
    v1::RunResult Result = failure(
        Traced.count(), Kind,
        HasCrashed ? "the verifier cannot read the result: " + describeExit()
                   : verifierMessage(Said.Recent));
    v1::Failure &Failed = *Result.mutable_failures(0);
    Failed.mutable_finding()->set_function(escapeIfBinary(Traced.Verified));
    if (!HasCrashed)
      Failed.mutable_finding()->clear_stack();
    if (auto Valid = Traced.MachineCodeValidAt.find(Traced.Verified);
        Valid != Traced.MachineCodeValidAt.end())
      Failed.mutable_window()->set_first(boundaryAfter(Valid->second));
    Failed.mutable_window()->set_last(boundaryAfter(Traced.count()));
    return Result;
  }

  /// An error diagnostic, or a fatal error that LLVM marks as the user's.
  bool isRefusal() const {
    if (Exit.Signal || hasInternalError())
      return false;
    return Fatal.empty() ? !Said.Error.empty() : Exit.Status == 1;
  }

  bool hasInternalError() const {
    return std::ranges::any_of(Said.Error, [](const std::string &Line) {
      return contains(Line, "internal compiler error") ||
             contains(Line, "unexpectedly panicked");
    });
  }

  v1::RunResult refusal() const {
    static const RE2 Versions(R"(Producer: 'LLVM(\d+).* Reader: 'LLVM (\d+))");
    if (int Producer = 0, Reader = 0;
        RE2::PartialMatch(ownWords(), Versions, &Producer, &Reader) &&
        Producer > Reader)
      return rejection(v1::REASON_BITCODE_NEEDS_WORKER,
                       {{"file", Request.module().name()},
                        {"producer", std::to_string(Producer)},
                        {"version", std::to_string(Reader)}});
    return rejection(v1::REASON_COMPILER_REFUSES,
                     {{"program", Program},
                      {"file", Request.module().name()},
                      {"detail", ownWords()}});
  }

  v1::RunResult beforePasses() const {
    static const RE2 UnknownOption(
        "[Uu]nknown (?:command line )?argument:? '([^']*)'"),
        Suggestion("Did you mean '([^']*)'"),
        UnknownPass("unknown (?:\\w+ )?pass (?:name )?'([^']*)'"),
        WrongUsage("for the --?\\S+ option|positional arguments|pipeline|"
                   "pass parameter|is not registered|not supported|-O#");
    std::string Words = ownWords(), Name, Near;
    bool WasInPass = hasPrinted("Running pass") &&
                     !Traced.HasStartedOptimizer && !Traced.HasStartedCodegen;
    if (WasInPass || (Program == "opt" && Fatal.starts_with("Broken ") &&
                      !Traced.HasStartedOptimizer))
      return rejection(v1::REASON_OTHER_PASS_MANAGER, {{"program", Program}});
    if (Fatal.starts_with("Broken ") || contains(Fatal, "machine code errors"))
      return rejection(v1::REASON_INPUT_FAILS_VERIFIER,
                       {{"file", Request.module().name()},
                        {"detail", verifierMessage(Said.Recent)}});
    if (Exit.Signal || hasInternalError())
      return rejection(v1::REASON_COMPILER_DIES_OUTSIDE_PASSES,
                       {{"program", Program}, {"detail", Words}});
    if (RE2::PartialMatch(Words, UnknownOption, &Name)) {
      RE2::PartialMatch(Words, Suggestion, &Near);
      return rejection(v1::REASON_UNKNOWN_OPTION,
                       {{"option", Name}, {"suggestion", Near}});
    }
    if (RE2::PartialMatch(Words, UnknownPass, &Name))
      return rejection(v1::REASON_UNKNOWN_PASS, {{"pass", Name}});
    if (Exit.Status == 0)
      return rejection(v1::REASON_OPTION_ENDS_TOOL);
    if (Said.Error.empty() && RE2::PartialMatch(Words, WrongUsage))
      return rejection(v1::REASON_BAD_OPTION, {{"detail", Words}});
    return refusal();
  }

  const Log &Traced;
  const Messages &Said;
  const ToolExit &Exit;
  const v1::Request &Request;
  const std::string &Program;
  const std::string Fatal;
};

} // namespace

v1::RunResult explainEnding(const Log &Traced, const ToolExit &Exit,
                            const v1::Request &Request,
                            const std::string &Program) {
  v1::RunResult Result = Ending(Traced, Exit, Request, Program).explain();
  Result.set_executions(Traced.count());
  return Result;
}

} // namespace passblame
