#include "support/DatabaseFiles.h"

namespace passblame {

std::string withoutDatabaseSuffix(const std::string &Path) {
  for (std::string_view Suffix :
       {"-wal", "-shm", "-journal", "-locks", "-reserve", "-backup"})
    if (Path.ends_with(Suffix))
      return Path.substr(0, Path.size() - Suffix.size());
  return Path;
}

bool isDatabaseFile(const std::filesystem::path &Path) {
  namespace fs = std::filesystem;
  std::error_code Missing;
  std::string Real = fs::weakly_canonical(Path, Missing);
  auto IsDatabase = [&](const std::string &Name) {
    return fs::exists(Name + "-locks", Missing) && fs::exists(Name, Missing);
  };
  return IsDatabase(Real) || IsDatabase(withoutDatabaseSuffix(Real));
}

} // namespace passblame
