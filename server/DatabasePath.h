#ifndef PASSBLAME_SERVER_DATABASEPATH_H
#define PASSBLAME_SERVER_DATABASEPATH_H

#include "server/Settings.h"

namespace passblame {

/// The user's own database, under the XDG data folder.
absl::StatusOr<std::filesystem::path> defaultDatabase();

/// The database that \p Config names, or else the default one. That one is made
/// private, whatever an earlier release or a umask has left it as.
absl::StatusOr<std::string> chooseDatabase(const Settings &Config);

} // namespace passblame

#endif
