#ifndef PASSBLAME_CLIENT_SWEEP_IMPORT_H
#define PASSBLAME_CLIENT_SWEEP_IMPORT_H

#include "client/connection/Connection.h"

#include <vector>

namespace passblame {

/// Sends the sweeps of the database at \p Path, oldest first, and leaves the
/// file as it is. Returns them as the file has them, but with their new IDs.
absl::StatusOr<std::vector<v1::Sweep>> importDatabase(Connection &To,
                                                      const std::string &Path);

} // namespace passblame

#endif
