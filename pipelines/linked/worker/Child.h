#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_CHILD_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_CHILD_H

#include "pipelines/linked/worker/ExitAnalysis.h"
#include "support/process/Socket.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace passblame {

/// A fork of this process. It keeps none of its parent's descriptors but one
/// socket, and is killed when its parent exits.
class Child {
public:
  Child(CrashRecord &Record,
        llvm::function_ref<void(const Socket &Parent)> Body);

  /// Negative if the fork failed.
  pid_t pid() const { return Pid; }
  const Socket &socket() const { return Link; }

  enum class Event { Message, Quiet, End };
  /// Waits for the child's next message, at most \p Milliseconds if that is
  /// not negative.
  Event next(google::protobuf::MessageLite &Message, int Milliseconds = -1);

  /// Waits for the next message. Returns false if the child sends no more.
  bool receive(google::protobuf::MessageLite &Message);

  /// Waits for the child to exit. Call it once.
  ChildExit reap();

private:
  bool readLog();

  const CrashRecord &Record;
  pid_t Pid = -1;
  Socket Link;
  Socket LogSource;
  std::string Log;
};

} // namespace passblame

#endif
