#include "client/searches/bisect/TestRunner.h"

#include "client/base/Files.h"
#include "client/cli/Console.h"
#include "support/Sha256.h"
#include "support/process/Process.h"
#include "support/process/Scratch.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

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

v1::Request limitedTo(v1::Request Request, unsigned Limit) {
  Request.add_arguments(fmt::format("-opt-bisect-limit={}", Limit));
  return Request;
}

absl::Status flakyAt(unsigned Limit) {
  return absl::UnknownError(fmt::format(
      "the test is flaky: it gave different results at -opt-bisect-limit={}",
      Limit));
}

absl::StatusOr<Outcome> Trials::test(const v1::Request &Request, unsigned Limit,
                                     bool MayRecall) {
  v1::Request Limited = limitedTo(Request, Limit);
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
  while (!(Status = Running.status(100)))
    Progress.show(fmt::format("testing at -opt-bisect-limit={}", Limit));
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

absl::Status Trials::confirm(const v1::Request &Good, unsigned GoodLimit,
                             const v1::Request &Bad, unsigned BadLimit) {
  // A test that tosses a coin gets through this once in 256 times. The order
  // has no period, so neither does one that fails every other time.
  for (char Side : std::string_view("GBBGBGGB")) {
    bool IsGood = Side == 'G';
    unsigned Limit = IsGood ? GoodLimit : BadLimit;
    ASSIGN_OR_RETURN(Outcome Result, test(IsGood ? Good : Bad, Limit));
    if (Result != (IsGood ? Outcome::Good : Outcome::Bad))
      return flakyAt(Limit);
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Report> Trials::ask(v1::Request Request,
                                       const v1::Inquiry &Asked) {
  *Request.mutable_inquiry() = Asked;
  ASSIGN_OR_RETURN(Connection::Trial Answer, To.tryOut(Request));
  RETURN_IF_ERROR(statusOf(Answer.Report));
  return Answer.Report;
}

absl::StatusOr<v1::Report> Trials::listChanges(const v1::Request &Request) {
  v1::Inquiry Asked;
  Asked.set_list_changes(true);
  return ask(Request, Asked);
}

} // namespace passblame
