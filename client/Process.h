// Other programs, and the signals that stop this one.

#ifndef PASSBLAME_CLIENT_PROCESS_H
#define PASSBLAME_CLIENT_PROCESS_H

#include <filesystem>
#include <optional>
#include <string>

namespace passblame {

/// From now on the first SIGINT or SIGTERM is only noted. A second one ends the
/// process.
void catchInterruptions();
bool wasInterrupted();

/// A shell command, which is killed with all that it started if it outlives
/// this object.
class Process {
public:
  /// Runs in \p Folder, or else here, with no input.
  explicit Process(const std::string &Command,
                   const std::filesystem::path &Folder = {});
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  /// Waits at most \p Milliseconds for its exit status, which for a signal is
  /// 128 plus its number.
  std::optional<int> status(int Milliseconds);
  /// The end of what it has printed, on either stream.
  std::string log(off_t Kept = 2000) const;

private:
  pid_t Pid = 0;
  /// Readable once the process has ended.
  int Ended = -1;
  int Log = -1;
};

struct Ending {
  int Status;
  /// All that it printed, on either stream.
  std::string Log;
};
Ending runToEnd(const std::string &Command,
                const std::filesystem::path &Folder = {});

/// A temporary folder, removed with this object.
class Scratch {
public:
  explicit Scratch(
      const std::filesystem::path &In = std::filesystem::temp_directory_path());
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  const std::filesystem::path &path() const { return Path; }

private:
  std::filesystem::path Path;
};

} // namespace passblame

#endif
