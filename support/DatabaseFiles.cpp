#include "support/DatabaseFiles.h"

namespace passblame {

bool isDatabaseFile(const std::filesystem::path &Path) {
  namespace fs = std::filesystem;
  std::error_code Missing;
  std::string Real = fs::weakly_canonical(Path, Missing);
  for (std::string_view Suffix :
       {"", "-wal", "-shm", "-journal", "-locks", "-reserve", "-backup"}) {
    if (!Real.ends_with(Suffix))
      continue;
    std::string Database = Real.substr(0, Real.size() - Suffix.size());
    if (fs::exists(Database + "-locks", Missing) &&
        fs::exists(Database, Missing))
      return true;
  }
  return false;
}

} // namespace passblame
