// Link-time optimisation, as lld does it.

#ifndef PASSBLAME_CLIENT_INPUTS_LTOLINK_H
#define PASSBLAME_CLIENT_INPUTS_LTOLINK_H

#include "client/inputs/Input.h"

namespace passblame {

/// Has lld resolve the symbols of the objects in \p Options, and returns a
/// command for each backend.
absl::StatusOr<std::vector<PastedCommand>>
captureLink(const RequestOptions &Options, Connection &To);

/// Whether lld's --save-temps writes a file of such a name.
bool isLinkTemporary(const std::string &Path);

/// The backend, if \p Path is the temporary file that one starts from.
std::optional<PastedCommand> commandForTemporary(const std::string &Path);

} // namespace passblame

#endif
