#ifndef PASSBLAME_SUPPORT_PROCESS_CONFINEMENT_H
#define PASSBLAME_SUPPORT_PROCESS_CONFINEMENT_H

#include <filesystem>
#include <vector>

namespace passblame {

/// The files and folders that a thread can reach, besides /dev/null and
/// /dev/urandom.
struct FileRights {
  std::vector<std::filesystem::path> Readable, Runnable, Listable;
  /// May be empty.
  std::filesystem::path Writable;
};

/// Restricts this thread and all that it starts, for ever. Throws
/// std::system_error if the kernel lacks Landlock.
void restrictFiles(const FileRights &Rights);

/// Limits for a program that gets untrusted input. It can read and run the
/// system's programs and libraries, and write in its own folder. It has no
/// network, and none of the user's environment.
struct Confinement {
  /// Further files and folders that it can read and run.
  std::vector<std::filesystem::path> Readable;
};

/// Confines this thread and all that it starts, for ever. \p Folder may be
/// empty. Throws std::system_error if the kernel lacks Landlock or seccomp.
void confineThread(const Confinement &Limits,
                   const std::filesystem::path &Folder);

/// Returns the limits under which \p Programs can run and load their libraries.
/// Throws as confineThread does.
Confinement confinementFor(const std::vector<std::string> &Programs);

} // namespace passblame

#endif
