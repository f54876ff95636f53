#include "client/launch/Interception.h"

#include "client/launch/Programs.h"
#include "support/process/OwnFolder.h"
#include "support/text/Strings.h"

#include <absl/strings/str_split.h>
#include <cstring>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

static constexpr const char *Library = "passblame-intercept.so";
/// LD_PRELOAD has no way to escape these.
static constexpr const char *Separators = " :";

static Words otherPreloads() {
  const char *All = std::getenv("LD_PRELOAD");
  Words Others = absl::StrSplit(All ? All : "", absl::ByAnyChar(Separators));
  std::erase_if(
      Others, [](const std::string &Each) { return Each.ends_with(Library); });
  return Others;
}

Words interceptionVariables(const fs::path &Spare) {
  fs::path Path = ownFolder() / Library;
  std::error_code Ignored;
  if (std::strpbrk(Path.c_str(), Separators)) {
    fs::create_symlink(Path, Spare / Library, Ignored);
    Path = Spare / Library;
  }
  // The loader would complain in each program.
  if (std::strpbrk(Path.c_str(), Separators) || !fs::exists(Path, Ignored))
    return {};
  Words Preloads = otherPreloads();
  Preloads.push_back(Path);
  return {"LD_PRELOAD=" + join(Preloads, ":"),
          LauncherVariable +
              ("=" + (ownFolder() / "passblame-launch").string())};
}

void startIntercepting(const fs::path &Spare) {
  for (const std::string &Entry : interceptionVariables(Spare))
    putenv(strdup(Entry.c_str()));
}

void stopIntercepting() {
  unsetenv(LauncherVariable);
  if (std::string Others = join(otherPreloads(), ":"); Others.empty())
    unsetenv("LD_PRELOAD");
  else
    setenv("LD_PRELOAD", Others.c_str(), /*replace=*/1);
}

} // namespace passblame
