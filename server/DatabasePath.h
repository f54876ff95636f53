#ifndef PASSBLAME_SERVER_DATABASEPATH_H
#define PASSBLAME_SERVER_DATABASEPATH_H

#include "server/Settings.h"

namespace passblame {

/// Returns the user's own database, under the XDG data folder.
absl::StatusOr<std::filesystem::path> defaultDatabase();

/// Returns the database that \p Config names, or else the default one. The
/// default one is made private, as an earlier release may have left it
/// readable.
absl::StatusOr<std::string> chooseDatabase(const Settings &Config);

} // namespace passblame

#endif
