// What a daemon remembers from one start to the next.

#ifndef PASSBLAME_STORAGE_STOREDSETTINGS_H
#define PASSBLAME_STORAGE_STOREDSETTINGS_H

#include "storage/Database.h"

namespace passblame {

/// A setting that was never written is empty.
absl::StatusOr<std::string> readSetting(Database &Db, const std::string &Name);

absl::Status writeSetting(Database &Db, const std::string &Name,
                          const std::string &Value);

} // namespace passblame

#endif
