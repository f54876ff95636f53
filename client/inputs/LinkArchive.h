// The archive that `ld.lld --reproduce` writes, with all that the link reads.

#ifndef PASSBLAME_CLIENT_INPUTS_LINKARCHIVE_H
#define PASSBLAME_CLIENT_INPUTS_LINKARCHIVE_H

#include "client/inputs/Input.h"
#include "client/inputs/command/Launch.h"

namespace passblame {

/// Returns the link in the archive \p Path, with no toolchain yet. \p Version
/// is set to that of the lld that wrote it.
absl::StatusOr<Draft> readLinkArchive(const std::string &Path,
                                      std::string &Version);

/// Drops the options with which lld writes further files, or skips its passes.
void dropLinkOutputs(std::vector<std::string> &Arguments);

/// Returns a copy of \p Link for each LLVM that the user has named, or else for
/// the toolchain of \p Program.
Drafts forEachLinker(Draft Link, const std::string &Program,
                     const Launch &Launcher, const InputContext &Context);

} // namespace passblame

#endif
