#include "client/searches/Bisect.h"

#include "client/base/Files.h"
#include "client/searches/bisect/Codegen.h"
#include "support/text/Phrases.h"

#include <fmt/format.h>
#include <numeric>
#include <set>

namespace passblame {
namespace {

class Bisection {
public:
  Bisection(Connection &Service, v1::Request Request, const UserTest &Test,
            const v1::Report &Evaluated)
      : Request(std::move(Request)), Runner(Service, Test), Service(Service),
        IsIRRight(Evaluated.program_is_kept()),
        MayIRBeWrong(Evaluated.program().has_exit_status() && !IsIRRight) {}

  absl::StatusOr<v1::RecordRequest> run() {
    ASSIGN_OR_RETURN(v1::Report Listed, Runner.listChanges(Request));
    IsStock = Listed.engine() == v1::ENGINE_STOCK;
    Bounds Known{0, Listed.last_opt_bisect_limit()};
    ASSIGN_OR_RETURN(Outcome AtEnd, testEnd(Known.Bad, Outcome::Bad));
    if (AtEnd != Outcome::Bad)
      return nothingToBisect(AtEnd, "with the whole pipeline");
    if (MayIRBeWrong) {
      ASSIGN_OR_RETURN(std::optional<v1::Report> Wrong, findWrongCode());
      if (Wrong)
        return found(Request, std::move(*Wrong));
    }
    ASSIGN_OR_RETURN(Outcome AtStart, testEnd(0, Outcome::Good));
    if (AtStart != Outcome::Good)
      return blameRequiredPasses(AtStart);

    ASSIGN_OR_RETURN(Known, narrow(Known, Listed));
    RETURN_IF_ERROR(Runner.confirm(Request, Known.Good, Request, Known.Bad));
    ASSIGN_OR_RETURN(v1::Report Report, explain(Known.Bad, Listed));
    if (Report.findings(0).stage() == v1::TOOL_OPT)
      return ruleOutCodegen(std::move(Report), Known.Bad);
    if (IsStock && Request.tool() == v1::TOOL_OPT)
      return leaveStageOpen(std::move(Report));
    ASSIGN_OR_RETURN(bool MayBeEitherStage, mayBeEitherStage(Known.Bad));
    if (MayBeEitherStage)
      blameEitherStage(Report);
    return found(Request, std::move(Report));
  }

private:
  /// The evaluator names the pass that is at fault, where a test may name a
  /// later one that only exposes it. This is for a program that the passes
  /// change.
  absl::StatusOr<std::optional<v1::Report>> findWrongCode() {
    v1::Request Judging = Request;
    Judging.clear_checks();
    Judging.add_checks(v1::CHECK_WRONG_CODE);
    ASSIGN_OR_RETURN(Connection::Trial Judged, Service.tryOut(Judging));
    auto &Findings = *Judged.Report.mutable_findings();
    // Of several, only the test can tell which one it suffers from.
    if (Findings.size() != 1 || !Findings[0].has_counterexample())
      return std::nullopt;
    if (Findings[0].has_opt_bisect_limit() &&
        Findings[0].stage() == v1::TOOL_OPT) {
      ASSIGN_OR_RETURN(
          Outcome JustBefore,
          Runner.test(Request, Findings[0].opt_bisect_limit() - 1));
      if (JustBefore == Outcome::Bad)
        return std::nullopt;
    }
    return Judged.Report;
  }

  /// An assumption that the evaluator has checked is not the optimiser's fault.
  absl::StatusOr<bool> mayBeEitherStage(unsigned Limit) {
    if (IsIRRight)
      return false;
    return passesWithoutAssumptions(Runner, Request, Limit);
  }

  static void blameEitherStage(v1::Report &Report) {
    Report.mutable_findings(0)->set_guilt(v1::GUILT_CAUSES_OR_EXPOSES);
    Report.add_notes(
        "the test passes if nsw and other assumptions are dropped from the "
        "optimiser's output; so either the optimiser adds a wrong assumption, "
        "or the code generator misuses a correct one");
  }

  v1::RecordRequest leaveStageOpen(v1::Report Report) const {
    Report.mutable_findings(0)->set_guilt(v1::GUILT_CAUSES_OR_EXPOSES);
    Report.add_notes(
        "the fault may be in the other stage, the optimiser or the code "
        "generator; telling them apart needs a worker for this LLVM");
    return found(Request, std::move(Report));
  }

  static v1::RecordRequest found(const v1::Request &Shows, v1::Report Report) {
    v1::RecordRequest Found;
    *Found.mutable_request() = Shows;
    *Found.mutable_report() = std::move(Report);
    return Found;
  }

  absl::StatusOr<Outcome> testEnd(unsigned Limit, Outcome Expected) {
    ASSIGN_OR_RETURN(Outcome Result, Runner.test(Request, Limit));
    if (Result == Expected)
      return Result;
    // If the test is flaky here, that is the more useful thing to report.
    ASSIGN_OR_RETURN(Outcome Again, Runner.test(Request, Limit));
    if (Again != Result)
      return flakyAt(Limit);
    return Result;
  }

  absl::Status nothingToBisect(Outcome Result, const char *End) const {
    const char *Verb = "cannot be run";
    if (Result != Outcome::Skip)
      Verb = Result == Outcome::Good ? "passes" : "fails even";
    return absl::UnknownError(
        fmt::format("the test {} {}, so there is nothing to bisect. {}", Verb,
                    End, Runner.lastResult()));
  }

  absl::StatusOr<v1::RecordRequest> blameRequiredPasses(Outcome AtStart) {
    absl::Status Nothing = nothingToBisect(
        AtStart, "with every optional pass skipped (-opt-bisect-limit=0)");
    if (AtStart == Outcome::Skip)
      return Nothing;
    ASSIGN_OR_RETURN(std::optional<v1::Report> Selection,
                     blameInstructionSelection(Runner, Request, 0, ""));
    if (Selection)
      return found(limitedTo(Request, 0), std::move(*Selection));
    ASSIGN_OR_RETURN(std::vector<std::string> Remaining,
                     remainingPasses(Runner, Request));
    return absl::UnknownError(fmt::format(
        "{}\n{}", std::string(Nothing.message()),
        Remaining.empty()
            ? "No pass changes the code there, so the fault is in the input "
              "or in the test."
            : "Unless the fault is in the input or in the test, it is in one "
              "of the passes that still " +
                  std::string(IsStock ? "run: " : "change the code: ") +
                  join(Remaining)));
  }

  /// \p Report names a pass of the optimiser, whose output may well be right.
  absl::StatusOr<v1::RecordRequest> ruleOutCodegen(v1::Report Report,
                                                   unsigned Limit) {
    v1::Finding &Suspect = *Report.mutable_findings(0);
    if (!Request.codegen()) {
      Suspect.set_guilt(v1::GUILT_CAUSES_OR_EXPOSES);
      Report.add_notes("the test gets IR, so the fault may be in how the test "
                       "compiles it; with --codegen it gets assembly, and the "
                       "code generator is searched too");
      return found(Request, std::move(Report));
    }
    if (IsStock)
      return leaveStageOpen(std::move(Report));
    ASSIGN_OR_RETURN(bool MayBeEitherStage, mayBeEitherStage(Limit));
    if (MayBeEitherStage) {
      blameEitherStage(Report);
      return found(Request, std::move(Report));
    }
    ASSIGN_OR_RETURN(
        std::optional<v1::Report> Selection,
        blameInstructionSelection(Runner, Request, Limit, Suspect.function()));
    if (Selection) {
      *Selection->mutable_findings(0)->mutable_demangled() =
          Suspect.demangled();
      Selection->add_notes(fmt::format("{} exposes the fault, from {} on",
                                       passName(Suspect),
                                       bisectOption(Suspect)));
      return found(limitedTo(Request, Limit), std::move(*Selection));
    }
    ASSIGN_OR_RETURN(bool IsRight, passesUnoptimized(Runner, Request, Limit));
    if (IsRight)
      Suspect.set_guilt(v1::GUILT_EXPOSES);
    Report.add_notes(IsRight ? "with the code generator at -O0, the test "
                               "passes on this pass's output"
                             : "even with the code generator at -O0, the test "
                               "does not pass on this pass's output");
    return found(Request, std::move(Report));
  }

  absl::StatusOr<Bounds> search(Bounds Known, std::vector<unsigned> Limits) {
    return searchBetween(Known, std::move(Limits),
                         [&](unsigned Limit, unsigned StepsLeft) {
                           return Runner.test(Request, Limit, StepsLeft);
                         });
  }

  absl::StatusOr<Bounds> narrow(Bounds Known, const v1::Report &Listed) {
    std::set<unsigned> Changing;
    for (const v1::Finding &Change : Listed.changes())
      if (Change.has_opt_bisect_limit())
        Changing.insert(Change.opt_bisect_limit());
    ASSIGN_OR_RETURN(Known, search(Known, {Changing.begin(), Changing.end()}));

    // The other executions made no visible change, so their output has most
    // likely been tested. One could still matter, by keeping an analysis.
    std::vector<unsigned> Rest(Known.Bad - Known.Good - 1);
    std::iota(Rest.begin(), Rest.end(), Known.Good + 1);
    ASSIGN_OR_RETURN(Known, search(Known, Rest));
    if (Known.Bad - Known.Good == 1)
      return Known;
    return absl::UnknownError(
        fmt::format("the test passes at -opt-bisect-limit={} and fails at {}, "
                    "but had to skip every limit in between, so any of those "
                    "pass executions may be the cause",
                    Known.Good, Known.Bad));
  }

  absl::StatusOr<v1::Report> explain(unsigned Limit, const v1::Report &Listed) {
    v1::Request Limited = limitedTo(Request, Limit);
    ASSIGN_OR_RETURN(v1::Report UpToLimit, Runner.listChanges(Limited));
    auto Change = std::ranges::find(UpToLimit.changes(), Limit,
                                    &v1::Finding::opt_bisect_limit);
    if (Change == UpToLimit.changes().end())
      return absl::UnknownError("the pipeline does not run the same way twice");
    v1::Inquiry Inquiry;
    Inquiry.mutable_explain_change()->set_execution(Change->execution());
    Inquiry.mutable_explain_change()->set_function(Change->function());
    ASSIGN_OR_RETURN(v1::Report Report, Runner.ask(Limited, Inquiry));
    if (Report.changes().empty())
      return absl::UnknownError("the pipeline does not run the same way twice");

    v1::Finding &Finding = *Report.add_findings() = Report.changes(0);
    Finding.set_kind(v1::FINDING_KIND_MISCOMPILE);
    numberForCommand(Finding, Request);
    Finding.set_message(escapeIfBinary(fmt::format(
        "`{}` passes at -opt-bisect-limit={} and fails at {}", Runner.command(),
        Finding.opt_bisect_limit() - 1, Finding.opt_bisect_limit())));
    if (Finding.diff().empty())
      Report.add_notes(
          "the pass does not change the code that it runs on: it changes "
          "another function, or preserves an analysis that a later pass uses");
    Report.clear_changes();
    Report.set_executions(Listed.executions());
    Report.set_last_opt_bisect_limit(Listed.last_opt_bisect_limit());
    size_t Changing = std::ranges::count_if(Listed.changes(),
                                            &v1::Finding::has_opt_bisect_limit);
    Report.add_notes(
        fmt::format("{} over {}{} that can be skipped",
                    count(Runner.searchSteps(), "search step", "search steps"),
                    IsStock ? ""
                            : count(Changing, "execution", "executions") +
                                  " that changed something, of ",
                    Listed.last_opt_bisect_limit()));
    return Report;
  }

  const v1::Request Request;
  TestRunner Runner;
  Connection &Service;
  /// What the evaluator says of `main` after the passes on IR.
  const bool IsIRRight, MayIRBeWrong;
  /// That engine does not list all changes, and cannot edit between the stages.
  bool IsStock = false;
};

} // namespace

absl::StatusOr<v1::RecordRequest> bisect(Connection &Service,
                                         const v1::Request &Request,
                                         const UserTest &Test,
                                         const v1::Report &Evaluated) {
  for (const std::string &Word : Request.arguments())
    if (Word.find("-opt-bisect") != std::string::npos)
      return absl::InvalidArgumentError(
          "bisect sets -opt-bisect-limit itself; leave it out");
  ASSIGN_OR_RETURN(v1::RecordRequest Found,
                   Bisection(Service, Request, Test, Evaluated).run());
  if (Evaluated.program_is_kept())
    Found.mutable_report()->add_notes(
        "the optimised IR is right when `main` runs without arguments, so a "
        "wrong "
        "result of that run is the code generator's fault");
  if (const std::string &Difference = Request.origin().difference();
      !Difference.empty())
    Found.mutable_report()->add_notes(
        "this result is from a replay that does not match clang, because " +
        Difference);
  return Found;
}

} // namespace passblame
