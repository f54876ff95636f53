#ifndef PASSBLAME_CLIENT_SWEEP_IMPORT_H
#define PASSBLAME_CLIENT_SWEEP_IMPORT_H

#include "client/connection/Connection.h"

#include <vector>

namespace passblame {

/// Imports the sweeps of the database at \p Path, oldest first, and leaves the
/// file as it is. Returns them as the file has them, but with their new IDs.
absl::StatusOr<std::vector<v1::Sweep>> importDatabase(Connection &Service,
                                                      const std::string &Path);

/// Returns the report of the sweep among \p Ids that fares worst under the gate
/// in \p Query. A note in it lists the others.
absl::StatusOr<v1::SweepReport>
reportOnWorst(Connection &Service, v1::SweepQuery Query,
              const std::vector<std::string> &Ids);

} // namespace passblame

#endif
