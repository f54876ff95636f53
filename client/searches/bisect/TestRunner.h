#ifndef PASSBLAME_CLIENT_SEARCHES_BISECT_TESTRUNNER_H
#define PASSBLAME_CLIENT_SEARCHES_BISECT_TESTRUNNER_H

#include "client/connection/Connection.h"
#include "client/searches/bisect/UserTest.h"
#include "support/process/Scratch.h"

#include <map>

namespace passblame {

/// Adds `-opt-bisect-limit`, which counts through both opt and llc.
v1::Request withLlvmOption(v1::Request Request, const std::string &Option);
v1::Request limitedTo(v1::Request Request, unsigned Limit);

/// Runs \p Test on a file that holds \p Output, which \p Request has written.
absl::StatusOr<ProcessResult> testOutput(const UserTest &Test,
                                         const v1::Request &Request,
                                         const std::string &Output,
                                         const TestStep &Step);

/// Compiles requests, and runs the user's test on their output.
class TestRunner {
public:
  TestRunner(Connection &Service, UserTest Test)
      : Service(Service), Test(std::move(Test)) {}

  /// A step of the search has \p StepsLeft, and does not test an output that
  /// was tested before.
  absl::StatusOr<Outcome> test(const v1::Request &Request, unsigned Limit,
                               unsigned StepsLeft = 0);
  /// Tests both sides again and again, and fails if the test is flaky.
  absl::Status confirm(const v1::Request &Good, unsigned GoodLimit,
                       const v1::Request &Bad, unsigned BadLimit);
  absl::StatusOr<v1::Report> ask(v1::Request Request,
                                 const v1::Inquiry &Inquiry);
  absl::StatusOr<v1::Report> listChanges(const v1::Request &Request);

  const std::string &command() const { return Test.Command; }
  /// What the last test printed, or why it could not run.
  const std::string &lastResult() const { return LastResult; }
  /// How many search steps have had to run the test.
  unsigned searchSteps() const { return Steps; }

private:
  /// Returns the output, or nothing if there is none.
  absl::StatusOr<std::optional<std::string>> compile(v1::Request Request);

  Connection &Service;
  const UserTest Test;
  /// The outputs so far, each under the hash of its request.
  Scratch Outputs;
  /// The key is the hash of the output.
  std::map<std::string, Outcome> Outcomes;
  std::string LastResult;
  unsigned Steps = 0;
};

absl::Status flakyAt(unsigned Limit);

} // namespace passblame

#endif
