#include "server/Workers.h"

#include "proto/text/Phrases.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static constexpr std::string_view Prefix = "passblame-worker-";

static std::string signature(const fs::path &Program,
                             const v1::Toolchain &Toolchain) {
  std::vector<std::string> Files{Program};
  Files.insert(Files.end(), Toolchain.files().begin(), Toolchain.files().end());
  std::string All;
  for (const std::string &File : Files) {
    struct stat Status = {};
    stat(File.c_str(), &Status);
    All += fmt::format("{} {} {}.{};", Status.st_ino, Status.st_size,
                       Status.st_ctim.tv_sec, Status.st_ctim.tv_nsec);
  }
  return All;
}

Workers::Programs Workers::findPrograms() const {
  Programs Found;
  for (const fs::path &Folder : Folders) {
    std::error_code Missing;
    for (const auto &File : fs::directory_iterator(Folder, Missing))
      if (std::string Name = File.path().filename();
          Name.starts_with(Prefix) && access(File.path().c_str(), X_OK) == 0)
        Found.try_emplace(Name.substr(Prefix.size()), File.path());
  }
  return Found;
}

std::string Workers::defaultName(const Programs &Available) const {
  if (!PinnedDefault.empty())
    return PinnedDefault;
  return Available.contains("22") || Available.empty()
             ? "22"
             : Available.rbegin()->first;
}

void Workers::pinDefault(const std::string &Name) {
  std::scoped_lock Lock(Mutex);
  PinnedDefault = Name;
}

std::map<uint32_t, std::string> Workers::byVersion() {
  std::scoped_lock Lock(Mutex);
  std::map<uint32_t, std::string> Names;
  for (const auto &[Name, Program] : findPrograms()) {
    // Starting a worker only to ask it would slow every request down.
    auto Started = Known.find(Name);
    std::string Version =
        Started == Known.end() ? Name : Started->second.Toolchain.version();
    if (uint32_t Major = 0;
        absl::SimpleAtoi(Version.substr(0, Version.find('.')), &Major))
      Names.try_emplace(Major, Name);
  }
  return Names;
}

absl::StatusOr<Workers::Entry *> Workers::refresh(std::string Name,
                                                  bool NeedsWorker) {
  Programs Available = findPrograms();
  std::erase_if(Known,
                [&](auto &Old) { return !Available.contains(Old.first); });
  if (Name.empty())
    Name = defaultName(Available);
  if (!Available.contains(Name)) {
    std::vector<std::string> Names;
    for (const auto &[Other, Program] : Available)
      Names.push_back(Other);
    return absl::InvalidArgumentError(fmt::format(
        "there is no worker for LLVM {}; {}; {}", Name,
        Names.empty() ? "none is in " + Folders.back().string()
                      : fmt::format("--llvm takes {}", fmt::join(Names, ", ")),
        howToGetWorker(Name)));
  }

  const fs::path &Program = Available[Name];
  Entry &Current = Known[Name];
  if (Current.Signature != signature(Program, Current.Toolchain))
    Current = {};
  // An idle worker has nothing to say, unless it has been killed.
  std::erase_if(Current.Idle, [](const auto &Idle) {
    pollfd Source = {Idle->socket().fd(), POLLIN, 0};
    return poll(&Source, 1, 0) > 0;
  });
  if (Current.Signature.empty() || (NeedsWorker && Current.Idle.empty())) {
    auto Started = std::make_unique<WorkerProcess>(Program);
    if (!Started->toolchain().error().empty())
      return absl::InternalError(Started->toolchain().error());
    Current.Toolchain = Started->toolchain();
    Current.Toolchain.set_name(Name);
    Current.Signature = signature(Program, Current.Toolchain);
    Current.Idle.push_back(std::move(Started));
  }
  Current.Toolchain.set_is_default(Name == defaultName(Available));
  return &Current;
}

std::vector<v1::Toolchain> Workers::list() {
  std::vector<v1::Toolchain> All;
  for (const auto &[Name, Program] : findPrograms()) {
    absl::StatusOr<v1::Toolchain> Found = describe(Name);
    All.push_back(Found.value_or(v1::Toolchain()));
    All.back().set_name(Name);
    All.back().set_error(std::string(Found.status().message()));
  }
  return All;
}

absl::StatusOr<v1::Toolchain> Workers::describe(const std::string &Name) {
  std::scoped_lock Lock(Mutex);
  ASSIGN_OR_RETURN(Entry * Current, refresh(Name, /*NeedsWorker=*/false));
  return Current->Toolchain;
}

absl::StatusOr<Workers::Lease> Workers::take(const std::string &Name) {
  std::scoped_lock Lock(Mutex);
  ASSIGN_OR_RETURN(Entry * Current, refresh(Name, /*NeedsWorker=*/true));
  Lease Taken{std::move(Current->Idle.back()), Current->Toolchain,
              Current->Signature};
  Current->Idle.pop_back();
  return Taken;
}

void Workers::giveBack(Lease Used) {
  std::scoped_lock Lock(Mutex);
  if (auto Home = Known.find(Used.Toolchain.name());
      Home != Known.end() && Home->second.Signature == Used.Signature)
    Home->second.Idle.push_back(std::move(Used.Process));
}

} // namespace passblame
