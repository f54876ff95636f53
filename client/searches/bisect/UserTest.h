#ifndef PASSBLAME_CLIENT_SEARCHES_BISECT_USERTEST_H
#define PASSBLAME_CLIENT_SEARCHES_BISECT_USERTEST_H

#include "client/base/Terminal.h"
#include "client/searches/bisect/Search.h"
#include "support/process/Process.h"

namespace passblame {

/// Where a bisection stands as it asks for a test.
struct TestStep {
  /// Such as "at -opt-bisect-limit=7".
  std::string Place;
  /// Zero for a run that confirms, and so cannot take an earlier result.
  unsigned StepsLeft = 0;

  /// For the line that shows progress.
  std::string describe() const;
};

struct UserTest {
  /// As the user has typed it.
  std::string Command;
  /// Tests the compiler's output in a file. The status is as for `git bisect
  /// run`.
  std::function<absl::StatusOr<ProcessResult>(const std::string &File,
                                              const TestStep &)>
      Run;
};

/// \p Command is for a shell, and {} in it stands for the file.
UserTest testOfFile(const std::string &Command);
/// Fails if \p Command has no {}.
absl::Status checkTakesFile(const std::string &Command);

/// Runs a shell command, and shows \p Activity meanwhile. The result has the
/// end of what it has printed.
ProcessResult runShowing(const std::string &Command,
                         const std::string &Activity, StatusLine &Progress);

/// Such as "It exited with 1 and printed: ...".
std::string describeResult(const ProcessResult &Result);

/// Fails for a status with which the test gives up.
absl::StatusOr<Outcome> outcomeOf(const ProcessResult &Result,
                                  const TestStep &Step);

} // namespace passblame

#endif
