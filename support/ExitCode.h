#ifndef PASSBLAME_SUPPORT_EXITCODE_H
#define PASSBLAME_SUPPORT_EXITCODE_H

namespace passblame {

/// Scripts rely on these.
enum ExitCode {
  ExitClean = 0,
  ExitFinding = 1,
  ExitUsage = 2,
  /// `git bisect run` skips a commit with this status.
  ExitNoJudgement = 125,
  ExitInterrupted = 130,
};

} // namespace passblame

#endif
