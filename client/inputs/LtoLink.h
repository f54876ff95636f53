// The objects of a link with LTO. lld resolves their symbols, and each backend
// that it would then run becomes a draft.

#ifndef PASSBLAME_CLIENT_INPUTS_LTOLINK_H
#define PASSBLAME_CLIENT_INPUTS_LTOLINK_H

#include "client/inputs/Input.h"

namespace passblame {

/// \p Pipeline, and the code generator as lld sets it up.
Draft ltoBackend(const std::string &Module, const std::string &Pipeline);

/// Adds the ThinLTO index of \p Backend to its side files, and the modules that
/// the index imports from.
absl::Status addThinLtoImports(Draft &Backend, Connection &Service);

/// Whether lld's --save-temps writes a file of such a name.
bool isLinkTemporary(const std::string &Path);

/// Returns the backend, if any, that starts from the temporary file \p Path.
std::optional<Draft> backendForTemporary(const std::string &Path);

} // namespace passblame

#endif
