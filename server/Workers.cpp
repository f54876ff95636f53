#include "server/Workers.h"

#include "support/Findings.h"
#include "support/process/Sleep.h"
#include "support/text/Phrases.h"
#include "support/text/Strings.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static constexpr std::string_view Prefix = "passblame-worker-";

static std::string fingerprint(const WorkerCommand &Command,
                               const v1::Toolchain &Toolchain) {
  std::vector<std::string> Files{Command.Program};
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

Workers::Workers(std::vector<fs::path> Folders, std::chrono::seconds MaxIdle)
    : Folders(std::move(Folders)),
      IdleWatcher([this, MaxIdle](const std::stop_token &Stop) {
        endIdleWorkers(Stop, MaxIdle);
      }) {}

void Workers::endIdleWorkers(const std::stop_token &Stop,
                             Clock::duration MaxIdle) {
  while (sleepUnlessStopped(Stop, MaxIdle / 4)) {
    // Stopping a worker takes time, so these stop after the lock is free.
    std::vector<IdleWorker> Expired;
    std::scoped_lock Lock(Mutex);
    for (auto &[Name, Each] : Known) {
      std::unique_lock EntryLock(Each.Mutex, std::try_to_lock);
      while (EntryLock && !Each.Idle.empty() &&
             Clock::now() - Each.Idle.front().Since >= MaxIdle) {
        Expired.push_back(std::move(Each.Idle.front()));
        Each.Idle.erase(Each.Idle.begin());
      }
    }
  }
}

WorkerCommand Workers::stockCommand(const fs::path &Path) const {
  return {Folders.back() / "passblame-stock", fs::absolute(Path)};
}

void Workers::addStock(const std::string &Name, const fs::path &Path) {
  std::scoped_lock Lock(Mutex);
  Stock[Name] = stockCommand(Path);
}

std::string Workers::addOwn(const fs::path &Path,
                            const std::vector<std::string> &Environment) {
  WorkerCommand Command = stockCommand(Path);
  Command.OwnEnvironment = Environment;
  std::scoped_lock Lock(Mutex);
  // With another environment, the same program may load another LLVM.
  std::string Name = escapeIfBinary(Command.Compiler);
  for (int Number = 2;
       Stock.try_emplace(Name, Command).first->second != Command; ++Number)
    Name = fmt::format("{} ({})", escapeIfBinary(Command.Compiler), Number);
  return Name;
}

Workers::Programs Workers::findPrograms() {
  Programs Found;
  std::unique_lock Lock(Mutex);
  for (const auto &[Name, Command] : Stock)
    if (!isOwnCompiler(Name))
      Found[Name] = Command;
  Lock.unlock();
  for (const fs::path &Folder : Folders) {
    std::error_code Missing;
    for (const auto &File : fs::directory_iterator(Folder, Missing))
      if (std::string Name = File.path().filename();
          Name.starts_with(Prefix) && access(File.path().c_str(), X_OK) == 0)
        Found.try_emplace(Name.substr(Prefix.size()),
                          WorkerCommand{File.path()});
  }
  return Found;
}

std::string Workers::defaultName(const Programs &Available) {
  std::scoped_lock Lock(Mutex);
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
  Programs Available = findPrograms();
  std::scoped_lock Lock(Mutex);
  std::map<uint32_t, std::string> Names;
  for (const auto &[Name, Program] : Available) {
    // Starting a worker only to ask it would slow every request down.
    auto Started = Versions.find(Name);
    std::string Version = Started == Versions.end() ? Name : Started->second;
    if (uint32_t Major = 0;
        absl::SimpleAtoi(Version.substr(0, Version.find('.')), &Major))
      Names.try_emplace(Major, Name);
  }
  return Names;
}

Workers::Entry &Workers::entryOf(const std::string &Name) {
  std::scoped_lock Lock(Mutex);
  return Known[Name];
}

static constexpr std::chrono::seconds QuickWait{5};

absl::Status Workers::start(Entry &Current, const WorkerCommand &Program,
                            bool IsQuick) {
  Clock::time_point Start = Clock::now();
  if (Start < Current.RetryAt)
    return Current.Failure;
  auto Started = std::make_unique<WorkerProcess>(
      Program, IsQuick ? QuickWait : WorkerProcess::StartLimit);
  if (const std::string &Error = Started->toolchain().error(); !Error.empty()) {
    // A start can take long to fail. Not every queued job should wait for that.
    // But one that was cut short says nothing about the next.
    if (!IsQuick)
      Current.RetryAt = Clock::now() + 3 * (Clock::now() - Start);
    Current.Failure = Program.OwnEnvironment ? absl::InvalidArgumentError(Error)
                                             : absl::InternalError(Error);
    return Current.Failure;
  }
  Current.Toolchain = Started->toolchain();
  Current.Fingerprint = fingerprint(Program, Current.Toolchain);
  Current.Idle.push_back({std::move(Started)});
  return absl::OkStatus();
}

absl::StatusOr<WorkerCommand> Workers::findCommand(const std::string &Name,
                                                   const Programs &Available) {
  if (Available.contains(Name))
    return Available.at(Name);
  if (std::scoped_lock Lock(Mutex); Stock.contains(Name))
    return Stock.at(Name);
  if (isOwnCompiler(Name))
    return absl::PermissionDeniedError(
        "the service does not run a compiler that a request names by its path; "
        "passblamed --toolchain NAME=DIR offers one");
  std::vector<std::string> Names;
  for (const auto &[Other, Program] : Available)
    Names.push_back(Other);
  return absl::InvalidArgumentError(fmt::format(
      "there is no worker for LLVM {}; {}; {}", Name,
      Names.empty() ? "none is in " + Folders.back().string()
                    : fmt::format("--llvm takes {}", fmt::join(Names, ", ")),
      howToGetWorker(Name)));
}

absl::StatusOr<Workers::Lease>
Workers::obtain(std::string Name, bool NeedsProcess, bool IsQuick) {
  Programs Available = findPrograms();
  if (Name.empty())
    Name = defaultName(Available);
  ASSIGN_OR_RETURN(const WorkerCommand Program, findCommand(Name, Available));
  Entry &Current = entryOf(Name);
  std::unique_lock EntryLock(Current.Mutex, std::defer_lock);
  if (!IsQuick)
    EntryLock.lock();
  else if (!EntryLock.try_lock_for(QuickWait))
    return absl::UnavailableError(Program.Program + " is still starting");
  if (Current.Fingerprint != fingerprint(Program, Current.Toolchain)) {
    Current.Toolchain.Clear();
    Current.Fingerprint = fingerprint(Program, Current.Toolchain);
    Current.Idle.clear();
    Current.RetryAt = {};
  }
  // An idle worker's socket is readable only if the worker has died.
  std::erase_if(Current.Idle, [](const IdleWorker &Idle) {
    pollfd Source = {Idle.Process->socket().fd(), POLLIN, 0};
    return poll(&Source, 1, 0) > 0;
  });
  if (Current.Toolchain.version().empty() ||
      (NeedsProcess && Current.Idle.empty()))
    RETURN_IF_ERROR(start(Current, Program, IsQuick));

  Lease Taken{nullptr, Current.Toolchain, Current.Fingerprint};
  if (NeedsProcess) {
    Taken.Process = std::move(Current.Idle.back().Process);
    Current.Idle.pop_back();
  }
  EntryLock.unlock();
  Taken.Toolchain.set_name(Name);
  Taken.Toolchain.set_is_default(Name == defaultName(Available));
  std::scoped_lock Lock(Mutex);
  Versions[Name] = Taken.Toolchain.version();
  return Taken;
}

std::vector<v1::Toolchain> Workers::list(bool IsQuick) {
  std::vector<v1::Toolchain> All;
  for (const auto &[Name, Program] : findPrograms()) {
    absl::StatusOr<Lease> Found = obtain(Name, /*NeedsProcess=*/false, IsQuick);
    All.push_back(Found.ok() ? Found->Toolchain : v1::Toolchain());
    All.back().set_name(Name);
    All.back().set_error(std::string(Found.status().message()));
  }
  return All;
}

absl::StatusOr<v1::Toolchain> Workers::describe(const std::string &Name,
                                                bool IsQuick) {
  ASSIGN_OR_RETURN(Lease Found, obtain(Name, /*NeedsProcess=*/false, IsQuick));
  return Found.Toolchain;
}

absl::StatusOr<Workers::Lease> Workers::take(const std::string &Name) {
  return obtain(Name, /*NeedsProcess=*/true);
}

void Workers::giveBack(Lease Used) {
  Entry &Home = entryOf(Used.Toolchain.name());
  std::scoped_lock EntryLock(Home.Mutex);
  if (Home.Fingerprint == Used.Fingerprint)
    Home.Idle.push_back({std::move(Used.Process)});
}

} // namespace passblame
