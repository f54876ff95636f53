#ifndef PASSBLAME_SUPPORT_PROCESS_PROCESS_H
#define PASSBLAME_SUPPORT_PROCESS_PROCESS_H

#include "support/process/Confinement.h"
#include "support/process/Interruption.h"
#include "support/process/Socket.h"

#include <future>
#include <optional>
#include <string>

namespace passblame {

struct ProcessOptions {
  /// The working folder. If it is empty, the command runs in ours.
  std::filesystem::path Folder;
  const Confinement *Limits = nullptr;
  /// The command gets this descriptor as Socket::Inherited.
  int Channel = -1;
};

/// A shell command without input. It is killed, with all that it started, when
/// this object is destroyed or a signal ends passblame.
class Process {
public:
  explicit Process(const std::string &Command,
                   const ProcessOptions &Options = {});
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  /// Returns the exit status, which for a signal is 128 plus its number.
  int wait() const { return Status.get(); }
  /// Returns the exit status if the command ends within \p Milliseconds.
  std::optional<int> status(int Milliseconds) const;
  /// Returns the end of what the command has printed on stdout and stderr.
  std::string log(off_t MaxBytes = 2000) const;

private:
  FileDescriptor Log;
  pid_t Pid = 0;
  std::optional<Cleanup> Killer;
  std::shared_future<int> Status;
};

struct ProcessResult {
  int Status;
  /// All that the command printed on stdout and stderr.
  std::string Log;
};
ProcessResult runToEnd(const std::string &Command,
                       const std::filesystem::path &Folder = {});

} // namespace passblame

#endif
