#include "client/searches/bisect/TestRunner.h"

#include "client/base/Files.h"
#include "support/Sha256.h"
#include "support/process/Process.h"
#include "support/process/Scratch.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace passblame {

/// Compilers tell files apart by their extensions.
static std::string extensionOf(const v1::Request &Request,
                               const std::string &Output) {
  if (Output.starts_with("!<arch>"))
    return Request.compiler() == "rustc" ? ".rlib" : ".a";
  if (Request.tool() == v1::TOOL_OPT && !Request.codegen())
    return Output.find('\0') == std::string::npos ? ".ll" : ".bc";
  if (Output.starts_with("---"))
    return ".mir";
  return Output.find('\0') == std::string::npos ? ".s" : ".o";
}

v1::Request withLlvmOption(v1::Request Request, const std::string &Option) {
  if (Request.compiler().empty())
    Request.add_arguments(Option);
  else
    Request.add_llvm_options(Option);
  return Request;
}

v1::Request limitedTo(v1::Request Request, unsigned Limit) {
  return withLlvmOption(std::move(Request),
                        fmt::format("-opt-bisect-limit={}", Limit));
}

absl::Status flakyAt(unsigned Limit) {
  return absl::UnknownError(fmt::format(
      "the test is flaky: it gave different results at -opt-bisect-limit={}",
      Limit));
}

absl::StatusOr<Outcome> TestRunner::test(const v1::Request &Request,
                                         unsigned Limit, bool IsSearchStep) {
  v1::Request Limited = limitedTo(Request, Limit);
  Limited.mutable_inquiry();
  Limited.set_keep_output(true);
  ASSIGN_OR_RETURN(Connection::Trial Compiled, Service.tryOut(Limited));
  // Skipping passes can leave others with input that they cannot handle.
  LastResult = Compiled.Report.error();
  if (!Compiled.Report.has_output())
    return Outcome::Skip;
  std::string Hash = Sha256().add(Compiled.Output).hex();
  if (IsSearchStep && Outcomes.contains(Hash))
    return Outcomes[Hash];

  Scratch Folder;
  std::string Path =
      Folder.path() / ("output" + extensionOf(Request, Compiled.Output));
  RETURN_IF_ERROR(writeContent(Path, Compiled.Output));
  // A link makes a program, which the test may run as it is.
  std::filesystem::permissions(Path, std::filesystem::perms::owner_all);
  Process Running(absl::StrReplaceAll(Test, {{"{}", shellQuote(Path)}}));
  std::optional<int> Status;
  while (!(Status = Running.status(100)))
    Progress.show(fmt::format("testing at -opt-bisect-limit={}", Limit));
  if (IsSearchStep)
    ++Steps;
  LastResult = fmt::format("It exited with {}{}{}", *Status,
                           Running.log().empty() ? "." : " and printed:\n",
                           Running.log());
  if (*Status >= 128)
    return absl::UnknownError(fmt::format(
        "the test gave up at -opt-bisect-limit={}: a status above 127 ends a "
        "bisection. If the program's crash is the bug, add `|| exit 1`. {}",
        Limit, LastResult));
  Outcome Result = *Status == 0 ? Outcome::Good : Outcome::Bad;
  if (*Status == 125)
    Result = Outcome::Skip;
  Outcomes[Hash] = Result;
  return Result;
}

absl::Status TestRunner::confirm(const v1::Request &Good, unsigned GoodLimit,
                                 const v1::Request &Bad, unsigned BadLimit) {
  // A random test gets through these runs once in 256 times. Their order has no
  // period, so a test that fails every other time never does.
  for (char Side : std::string_view("GBBGBGGB")) {
    bool IsGood = Side == 'G';
    unsigned Limit = IsGood ? GoodLimit : BadLimit;
    ASSIGN_OR_RETURN(Outcome Result, test(IsGood ? Good : Bad, Limit));
    if (Result != (IsGood ? Outcome::Good : Outcome::Bad))
      return flakyAt(Limit);
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Report> TestRunner::ask(v1::Request Request,
                                           const v1::Inquiry &Inquiry) {
  *Request.mutable_inquiry() = Inquiry;
  return Service.inquire(Request);
}

absl::StatusOr<v1::Report> TestRunner::listChanges(const v1::Request &Request) {
  v1::Inquiry Inquiry;
  Inquiry.set_list_changes(true);
  return ask(Request, Inquiry);
}

} // namespace passblame
