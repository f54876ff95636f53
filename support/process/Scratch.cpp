#include "support/process/Scratch.h"

#include <thread>

namespace passblame {

namespace fs = std::filesystem;

static fs::path makeFolder(const fs::path &In) {
  std::string Name = fs::absolute(In / "passblame-XXXXXX");
  if (!mkdtemp(Name.data()))
    throw std::system_error(errno, std::system_category(),
                            "cannot write in " + In.string());
  return Name;
}

static void removeFolder(const fs::path &Folder) {
  // A thread, or a process that is just being killed, may still add a file.
  constexpr int MaxTries = 10;
  std::error_code Failed;
  for (int Tries = 0; Tries < MaxTries; ++Tries) {
    fs::remove_all(Folder, Failed);
    if (!Failed)
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Scratch::Scratch(const fs::path &In)
    : Remover([&] { Path = makeFolder(In); }, [this] { removeFolder(Path); }) {}

} // namespace passblame
