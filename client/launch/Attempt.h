#ifndef PASSBLAME_CLIENT_LAUNCH_ATTEMPT_H
#define PASSBLAME_CLIENT_LAUNCH_ATTEMPT_H

#include "client/launch/Invocation.h"

namespace passblame {

/// One run of a compiler in the place of the launcher. The signals that stop a
/// build are passed on to it.
struct Attempt {
  struct Options {
    /// Keep what it prints, until show() is called. It still has a terminal if
    /// the launcher has one.
    bool HoldsOutput = false;
    /// Zero for no limit.
    double CpuSeconds = 0;
  };
  Attempt(const Invocation &Command, const Options &How);

  bool succeeded() const { return WaitStatus == 0; }
  /// Whether it has ended by a crash or a limit, and not with an ordinary
  /// error.
  bool hasDied() const;
  /// Prints what was held.
  void show() const;
  /// Ends the launcher in the way that the compiler has ended.
  [[noreturn]] void exit() const;

  int WaitStatus = 0;
  bool WasInterrupted = false;
  std::string Stdout, Stderr;
};

/// Returns a file in memory that programs inherit, and can only append to.
int makeMemoryFile();
std::string readMemoryFile(int Fd);

} // namespace passblame

#endif
