// The one place that starts a program. Workers link it too, so it uses only the
// standard library.

#ifndef PASSBLAME_SUPPORT_PROCESS_SPAWN_H
#define PASSBLAME_SUPPORT_PROCESS_SPAWN_H

#include <functional>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace passblame {

struct SpawnOptions {
  /// A standard stream takes a descriptor, or one of these two values.
  static constexpr int DevNull = -1, Inherit = -2;

  /// The path of the program. PATH is not searched.
  std::string Program;
  /// The whole of argv, which starts with the program's name.
  std::vector<std::string> Arguments;
  /// The working folder. If it is empty, the child stays in ours.
  std::string Folder;
  /// NAME=VALUE entries. If this is unset, the child inherits ours.
  std::optional<std::vector<std::string>> Environment;
  int Stdin = DevNull, Stdout = DevNull, Stderr = DevNull;
  /// The child gets this descriptor, if it is one, as Socket::Inherited.
  int Channel = -1;
  /// Whether to undo our blocking and ignoring of signals in the child.
  bool ResetsSignals = false;
  /// The child takes our place in a build. It stays in our process group, and
  /// keeps the descriptors that we have inherited, such as make's job server.
  bool StandsIn = false;
};

/// Starts a program. Unless it stands in for us, it has no other descriptors
/// than those in \p Options, and leads a new process group, so that Ctrl-C
/// reaches it only through the caller. The caller has to reap it. On failure,
/// errno says why.
std::optional<pid_t> spawn(const SpawnOptions &Options);

/// The same for a program that gets a descriptor for each standard stream. The
/// new process first calls \p Prepare, to set limits that the caller must not
/// have. Throws std::system_error on failure, also for one that \p Prepare
/// throws.
pid_t spawnPrepared(const SpawnOptions &Options,
                    const std::function<void()> &Prepare);

/// Replaces this process with \p Program. Returns only on failure.
void replaceProcess(const std::string &Program,
                    const std::vector<std::string> &Arguments);

/// Returns the environment for a program that must see none of our secrets:
/// \p Variable, and what the dynamic loader needs.
std::vector<std::string> minimalEnvironment(const std::string &Variable);

} // namespace passblame

#endif
