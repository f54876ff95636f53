#ifndef PASSBLAME_SERVER_WEB_ARCHIVE_H
#define PASSBLAME_SERVER_WEB_ARCHIVE_H

#include "storage/Database.h"
#include "support/repro/Bundle.h"

namespace passblame::web {

/// Returns false if it takes no more.
using TakeBytes = std::function<bool(std::string_view)>;

absl::Status sendFile(Database &Db, const BundleFile &File,
                      const TakeBytes &Take);

/// Sends a .tar.gz that has \p Files in one folder.
absl::Status sendArchive(Database &Db, const std::string &Folder,
                         const std::vector<BundleFile> &Files,
                         const TakeBytes &Take);

} // namespace passblame::web

#endif
