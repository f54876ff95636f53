// passblame bisect

#include "client/Commands.h"
#include "client/Files.h"
#include "client/Process.h"
#include "client/bisect/Search.h"
#include "proto/Sha256.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <numeric>
#include <set>

namespace passblame {

/// Compilers tell files apart by their extensions.
static std::string extensionOf(const v1::Request &Request,
                               const std::string &Output) {
  if (Request.tool() == v1::TOOL_OPT && !Request.codegen())
    return Output.find('\0') == std::string::npos ? ".ll" : ".bc";
  if (Output.starts_with("---"))
    return ".mir";
  return Output.find('\0') == std::string::npos ? ".s" : ".o";
}

namespace {

class Bisection {
public:
  Bisection(Connection &To, v1::Request Request, std::string Test)
      : To(To), Request(std::move(Request)), Test(std::move(Test)) {}

  absl::StatusOr<v1::Report> run() {
    v1::Inquiry Asked;
    Asked.set_list_changes(true);
    ASSIGN_OR_RETURN(v1::Report Listed, ask(Asked));
    Bounds Known{0, Listed.last_opt_bisect_limit()};
    RETURN_IF_ERROR(checkEnds(Known));
    ASSIGN_OR_RETURN(Known, narrow(Known, Listed));
    RETURN_IF_ERROR(confirm(Known));
    return explain(Known.Bad, Listed);
  }

private:
  v1::Request limitedTo(unsigned Limit) const {
    v1::Request Limited = Request;
    Limited.add_arguments(fmt::format("-opt-bisect-limit={}", Limit));
    return Limited;
  }

  absl::StatusOr<v1::Report> ask(const v1::Inquiry &Asked,
                                 std::optional<unsigned> Limit = std::nullopt) {
    v1::Request Inquiring = Limit ? limitedTo(*Limit) : Request;
    *Inquiring.mutable_inquiry() = Asked;
    ASSIGN_OR_RETURN(Connection::Trial Answer, To.tryOut(Inquiring));
    RETURN_IF_ERROR(statusOf(Answer.Report));
    return Answer.Report;
  }

  /// With \p MayRecall, output that was tested before is not tested again.
  absl::StatusOr<Outcome> testAt(unsigned Limit, bool MayRecall) {
    v1::Request Limited = limitedTo(Limit);
    Limited.mutable_inquiry();
    Limited.set_keep_output(true);
    ASSIGN_OR_RETURN(Connection::Trial Compiled, To.tryOut(Limited));
    // Skipping passes can leave others with input that they cannot handle.
    Printed = Compiled.Report.error();
    if (!Compiled.Report.has_output())
      return Outcome::Skip;
    std::string Hash = Sha256().add(Compiled.Output).hex();
    if (MayRecall && Outcomes.contains(Hash))
      return Outcomes[Hash];

    Scratch Folder;
    std::string Path =
        Folder.path() / ("output" + extensionOf(Request, Compiled.Output));
    RETURN_IF_ERROR(writeContent(Path, Compiled.Output));
    Process Running(absl::StrReplaceAll(Test, {{"{}", shellQuote(Path)}}));
    std::optional<int> Status;
    while (!(Status = Running.status(100)) && !wasInterrupted())
      Progress.show(fmt::format("testing at -opt-bisect-limit={}", Limit));
    if (wasInterrupted())
      return absl::CancelledError("interrupted");
    Steps += MayRecall;
    Printed = fmt::format("It exited with {}{}{}", *Status,
                          Running.log().empty() ? "." : " and printed:\n",
                          Running.log());
    if (*Status >= 128)
      return absl::UnknownError(fmt::format(
          "the test gave up at -opt-bisect-limit={}: a status above 127 ends a "
          "bisection. If the program's crash is the bug, add `|| exit 1`. {}",
          Limit, Printed));
    return Outcomes[Hash] = *Status == 0     ? Outcome::Good
                            : *Status == 125 ? Outcome::Skip
                                             : Outcome::Bad;
  }

  absl::Status checkEnds(Bounds Ends) {
    for (auto [Limit, Expected] :
         {std::pair{Ends.Bad, Outcome::Bad}, {Ends.Good, Outcome::Good}}) {
      ASSIGN_OR_RETURN(Outcome Result, testAt(Limit, /*MayRecall=*/false));
      if (Result == Expected)
        continue;
      const char *End =
          Expected == Outcome::Bad
              ? "with the whole pipeline"
              : "with every optional pass skipped (-opt-bisect-limit=0)";
      // An end that cannot make up its mind says more than either answer.
      ASSIGN_OR_RETURN(Outcome Again, testAt(Limit, /*MayRecall=*/false));
      if (Again != Result)
        return flaky(Limit);
      return absl::UnknownError(
          fmt::format("the test {} {}, so there is nothing to bisect. {}",
                      Result == Outcome::Good  ? "passes"
                      : Result == Outcome::Bad ? "fails even"
                                               : "cannot be run",
                      End, Printed));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Bounds> narrow(Bounds Known, const v1::Report &Listed) {
    auto Step = [&](unsigned Limit) {
      return testAt(Limit, /*MayRecall=*/true);
    };
    std::set<unsigned> Changing;
    for (const v1::Finding &Change : Listed.changes())
      if (Change.has_opt_bisect_limit())
        Changing.insert(Change.opt_bisect_limit());
    ASSIGN_OR_RETURN(Known,
                     search(Known, {Changing.begin(), Changing.end()}, Step));

    // What is left changed nothing that was seen, and its output has most
    // likely been tested. It could still matter, through an analysis that it
    // keeps.
    std::vector<unsigned> Rest(Known.Bad - Known.Good - 1);
    std::iota(Rest.begin(), Rest.end(), Known.Good + 1);
    ASSIGN_OR_RETURN(Known, search(Known, Rest, Step));
    if (Known.Bad - Known.Good == 1)
      return Known;
    return absl::UnknownError(
        fmt::format("the test passes at -opt-bisect-limit={} and fails at {}, "
                    "but had to skip "
                    "all between, so any of those executions may be guilty",
                    Known.Good, Known.Bad));
  }

  static absl::Status flaky(unsigned Limit) {
    return absl::UnknownError(fmt::format(
        "the test is flaky: it gave different results at -opt-bisect-limit={}",
        Limit));
  }

  absl::Status confirm(Bounds Known) {
    // A test that tosses a coin gets through this once in 256 times. The order
    // has no period, so neither does one that fails every other time.
    for (char Side : std::string_view("GBBGBGGB")) {
      unsigned Limit = Side == 'G' ? Known.Good : Known.Bad;
      ASSIGN_OR_RETURN(Outcome Result, testAt(Limit, /*MayRecall=*/false));
      if (Result != (Side == 'G' ? Outcome::Good : Outcome::Bad))
        return flaky(Limit);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<v1::Report> explain(unsigned Limit, const v1::Report &Listed) {
    v1::Inquiry Asked;
    Asked.set_list_changes(true);
    ASSIGN_OR_RETURN(v1::Report Limited, ask(Asked, Limit));
    auto Change = std::ranges::find(Limited.changes(), Limit,
                                    &v1::Finding::opt_bisect_limit);
    if (Change == Limited.changes().end())
      return absl::UnknownError("the pipeline does not run the same way twice");
    Asked.mutable_explain_change()->set_execution(Change->execution());
    Asked.mutable_explain_change()->set_function(Change->function());
    ASSIGN_OR_RETURN(v1::Report Report, ask(Asked, Limit));
    if (Report.changes().empty())
      return absl::UnknownError("the pipeline does not run the same way twice");

    v1::Finding &Finding = *Report.add_findings() = Report.changes(0);
    Finding.set_kind(v1::FINDING_KIND_MISCOMPILE);
    Finding.set_message(escapeIfBinary(
        fmt::format("`{}` passes at -opt-bisect-limit={} and fails at {}", Test,
                    Limit - 1, Limit)));
    // The limit has counted through both stages, as in clang. llc starts anew.
    if (Request.codegen() && Finding.stage() == v1::TOOL_LLC) {
      v1::Request Optimizing = Request;
      Optimizing.set_codegen(false);
      Optimizing.mutable_inquiry()->set_list_changes(true);
      ASSIGN_OR_RETURN(Connection::Trial Counted, To.tryOut(Optimizing));
      Finding.set_opt_bisect_limit(Limit -
                                   Counted.Report.last_opt_bisect_limit());
    }
    if (Finding.diff().empty())
      Report.add_notes(
          "the execution leaves its own unit as it is: it changes another "
          "function, or keeps an analysis that a later pass uses");
    Report.clear_changes();
    Report.set_executions(Listed.executions());
    Report.set_last_opt_bisect_limit(Listed.last_opt_bisect_limit());
    Report.add_notes(fmt::format(
        "{} over {} that changed something, of {} that can be skipped",
        count(Steps, "search step", "search steps"),
        count(std::ranges::count_if(Listed.changes(),
                                    &v1::Finding::has_opt_bisect_limit),
              "execution", "executions"),
        Listed.last_opt_bisect_limit()));
    return Report;
  }

  Connection &To;
  const v1::Request Request;
  const std::string Test;
  StatusLine Progress;
  /// By the hash of the output.
  std::map<std::string, Outcome> Outcomes;
  /// Of the last test.
  std::string Printed;
  unsigned Steps = 0;
};

} // namespace

Exit bisect(Console &User, RequestOptions Options, const std::string &Test) {
  if (Test.find("{}") == std::string::npos)
    return absl::InvalidArgumentError(
        "--test needs {} in the place of the file to test");
  ASSIGN_OR_RETURN(Connection * To, User.service());
  // The test gets what the command would write, assembly included.
  Options.KeepsOutput = true;
  ASSIGN_OR_RETURN(PastedCommand Command,
                   onlyCommandOf(Options, *To, "bisect"));
  Options.KeepsOutput = false;
  ASSIGN_OR_RETURN(v1::Request Request, provideRequest(Options, Command, *To));
  if (std::ranges::any_of(Request.arguments(), [](const std::string &Word) {
        return Word.find("-opt-bisect") <= 1;
      }))
    return absl::InvalidArgumentError(
        "bisect sets -opt-bisect-limit itself; leave it out");

  catchInterruptions();
  v1::RecordRequest Found;
  *Found.mutable_request() = Request;
  ASSIGN_OR_RETURN(*Found.mutable_report(),
                   Bisection(*To, Request, Test).run());
  ASSIGN_OR_RETURN(v1::Job Stored, To->record(Found));
  return User.conclude(Stored.report());
}

} // namespace passblame
