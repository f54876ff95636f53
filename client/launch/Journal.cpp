#include "client/launch/Journal.h"

#include "support/Sha256.h"
#include "support/UserFolders.h"
#include "support/text/Strings.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <set>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

/// A launcher that cannot write removes this file, which takes no room.
static constexpr const char *NothingLost = "nothing-lost";

std::string keyOf(const v1::Step &Step) {
  std::string Identity = fmt::format("{}\n{}", Step.source(), Step.product());
  // rustc names its outputs itself.
  if (Step.kind() == v1::Step::KIND_RUSTC)
    Identity += fmt::format("{}", fmt::join(Step.words(), "\n"));
  return Sha256().add(Identity).hex().substr(0, 32);
}

static bool write(const fs::path &File,
                  const google::protobuf::Message &Content) {
  fs::path Draft = fmt::format("{}.{}", File.string(), getpid());
  std::ofstream Stream(Draft, std::ios::binary);
  bool IsWritten = Content.SerializeToOstream(&Stream);
  Stream.close();
  if (IsWritten && Stream && std::rename(Draft.c_str(), File.c_str()) == 0)
    return true;
  unlink(Draft.c_str());
  return false;
}

template <typename Message>
static std::optional<Message> read(const fs::path &File) {
  std::ifstream Stream(File, std::ios::binary);
  Message Content;
  if (!Stream || !Content.ParseFromIstream(&Stream))
    return std::nullopt;
  return Content;
}

Journal::Journal(fs::path Where) : Folder(std::move(Where)) {
  if (makePrivateFolder(Folder))
    std::ofstream(Folder / NothingLost).close();
}

absl::StatusOr<fs::path> Journal::waiting(const std::string &Name) {
  ASSIGN_OR_RETURN(fs::path Data, dataFolder());
  return Data / "launches" / (urlEncode(Name) + ".steps");
}

fs::path Journal::fileOf(const v1::Step &Step, const char *Suffix) const {
  std::string Run = Step.stays() ? fmt::format("-{}", Step.started_at()) : "";
  return Folder / (keyOf(Step) + Run + Suffix);
}

std::optional<v1::LaunchSettings> Journal::settings() const {
  return read<v1::LaunchSettings>(Folder / "settings");
}

bool Journal::setSettings(const v1::LaunchSettings &Settings) const {
  return write(Folder / "settings", Settings);
}

void Journal::note(const v1::Step &Step) const {
  if (write(fileOf(Step), Step))
    return;
  remove(Step);
  unlink((Folder / NothingLost).c_str());
}

std::optional<v1::Step> Journal::find(const std::string &Key) const {
  return read<v1::Step>(Folder / (Key + ".step"));
}

std::vector<v1::Step> Journal::steps() const {
  std::vector<v1::Step> All;
  std::error_code Missing;
  for (const fs::path &File : fs::directory_iterator(Folder, Missing))
    if (File.extension() == ".step")
      // A power cut may leave the file empty, which reads as an unfinished
      // step.
      All.push_back(read<v1::Step>(File).value_or(v1::Step()));
  std::ranges::sort(All, {}, [](const v1::Step &Each) {
    return std::tuple(Each.source().empty(), std::string_view(Each.source()),
                      std::string_view(Each.product()), Each.started_at());
  });
  return All;
}

bool Journal::hasLostSteps() const {
  return access((Folder / NothingLost).c_str(), F_OK) != 0;
}

void Journal::remove(const v1::Step &Step) const {
  unlink(fileOf(Step).c_str());
}

void Journal::clear(const std::vector<v1::Step> &Stored) const {
  std::set<int64_t> Times;
  for (const v1::Step &Step : Stored)
    Times.insert(Step.started_at());
  std::error_code Missing;
  for (const fs::path &File : fs::directory_iterator(Folder, Missing))
    if (File.extension() == ".step" &&
        Times.contains(read<v1::Step>(File).value_or(v1::Step()).started_at()))
      unlink(File.c_str());
  unlink((Folder / "settings").c_str());
  std::ofstream(Folder / NothingLost).close();
}

} // namespace passblame
