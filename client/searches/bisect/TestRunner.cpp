#include "client/searches/bisect/TestRunner.h"

#include "client/base/Files.h"
#include "support/Sha256.h"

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

absl::StatusOr<ProcessResult> testOutput(const UserTest &Test,
                                         const v1::Request &Request,
                                         const std::string &Output,
                                         const TestStep &Step) {
  Scratch Folder;
  std::string Path = Folder.path() / ("output" + extensionOf(Request, Output));
  RETURN_IF_ERROR(writeContent(Path, Output));
  // A link makes a program, which the test may run as it is.
  std::filesystem::permissions(Path, std::filesystem::perms::owner_all);
  return Test.Run(Path, Step);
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

absl::StatusOr<std::optional<std::string>>
TestRunner::compile(v1::Request Request) {
  Request.mutable_inquiry();
  Request.set_keep_output(true);
  std::string Kept =
      Outputs.path() / Sha256().add(Request.SerializeAsString()).hex();
  if (absl::StatusOr<std::string> Earlier = readContent(Kept); Earlier.ok())
    return *Earlier;
  ASSIGN_OR_RETURN(Connection::Trial Compiled, Service.tryOut(Request));
  LastResult = Compiled.Report.error();
  if (!Compiled.Report.has_output())
    return std::nullopt;
  RETURN_IF_ERROR(writeContent(Kept, Compiled.Output));
  return Compiled.Output;
}

absl::StatusOr<Outcome> TestRunner::test(const v1::Request &Request,
                                         unsigned Limit, unsigned StepsLeft) {
  ASSIGN_OR_RETURN(std::optional<std::string> Output,
                   compile(limitedTo(Request, Limit)));
  // Skipping passes can leave others with input that they cannot handle.
  if (!Output)
    return Outcome::Skip;
  std::string Hash = Sha256().add(*Output).hex();
  if (StepsLeft && Outcomes.contains(Hash))
    return Outcomes[Hash];

  TestStep Step{fmt::format("at -opt-bisect-limit={}", Limit), StepsLeft};
  ASSIGN_OR_RETURN(ProcessResult Tested,
                   testOutput(Test, Request, *Output, Step));
  if (StepsLeft)
    ++Steps;
  LastResult = describeResult(Tested);
  ASSIGN_OR_RETURN(Outcome Result, outcomeOf(Tested, Step));
  return Outcomes[Hash] = Result;
}

absl::Status TestRunner::confirm(const v1::Request &Good, unsigned GoodLimit,
                                 const v1::Request &Bad, unsigned BadLimit) {
  auto TestSide = [&](Outcome Side) {
    return Side == Outcome::Good ? test(Good, GoodLimit) : test(Bad, BadLimit);
  };
  ASSIGN_OR_RETURN(std::optional<Outcome> Flaky, findFlakySide(TestSide));
  if (Flaky)
    return flakyAt(Flaky == Outcome::Good ? GoodLimit : BadLimit);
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
