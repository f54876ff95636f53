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
  /// Where it runs. Empty for here.
  std::filesystem::path Folder;
  const Confinement *Limits = nullptr;
  /// A descriptor that it gets as Socket::Inherited.
  int Channel = -1;
};

/// A shell command without input. It is killed, with all that it started, when
/// this object goes or a signal ends passblame.
class Process {
public:
  explicit Process(const std::string &Command,
                   const ProcessOptions &Options = {});
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  /// Its exit status, which for a signal is 128 plus its number.
  int wait() const { return Status.get(); }
  /// The same, if it ends within \p Milliseconds.
  std::optional<int> status(int Milliseconds) const;
  /// The end of what it has printed, on either stream.
  std::string log(off_t Kept = 2000) const;

private:
  Socket Log;
  pid_t Pid = 0;
  std::optional<Cleanup> Killer;
  std::shared_future<int> Status;
};

struct Ending {
  int Status;
  /// All that it printed, on either stream.
  std::string Log;
};
Ending runToEnd(const std::string &Command,
                const std::filesystem::path &Folder = {});

} // namespace passblame

#endif
