#include "client/searches/bisect/UserTest.h"

#include "support/text/Strings.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace passblame {

std::string TestStep::describe() const {
  if (!StepsLeft)
    return "confirming " + Place;
  return fmt::format("testing {}, about {} left", Place,
                     count(StepsLeft, "step", "steps"));
}

ProcessResult runShowing(const std::string &Command,
                         const std::string &Activity, StatusLine &Progress) {
  Process Running(Command);
  do
    Progress.show(Activity);
  while (!Running.status(100));
  return {Running.wait(), Running.log()};
}

absl::Status checkTakesFile(const std::string &Command) {
  if (Command.find("{}") == std::string::npos)
    return absl::InvalidArgumentError(
        "--test needs {} in the place of the file to test");
  return absl::OkStatus();
}

UserTest testOfFile(const std::string &Command) {
  auto Progress = std::make_shared<StatusLine>();
  return {Command, [=](const std::string &File, const TestStep &Step) {
            return runShowing(
                absl::StrReplaceAll(Command, {{"{}", shellQuote(File)}}),
                Step.describe(), *Progress);
          }};
}

std::string describeResult(const ProcessResult &Result) {
  return fmt::format("It exited with {}{}{}", Result.Status,
                     Result.Log.empty() ? "." : " and printed:\n", Result.Log);
}

absl::StatusOr<Outcome> outcomeOf(const ProcessResult &Result,
                                  const TestStep &Step) {
  if (Result.Status >= 128)
    return absl::UnknownError(fmt::format(
        "the test gave up {}: a status above 127 ends a bisection. If the "
        "program's crash is the bug, add `|| exit 1`. {}",
        Step.Place, describeResult(Result)));
  if (Result.Status == 125)
    return Outcome::Skip;
  return Result.Status == 0 ? Outcome::Good : Outcome::Bad;
}

} // namespace passblame
