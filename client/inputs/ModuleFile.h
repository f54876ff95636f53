// A file of text IR, bitcode or machine IR.

#ifndef PASSBLAME_CLIENT_INPUTS_MODULEFILE_H
#define PASSBLAME_CLIENT_INPUTS_MODULEFILE_H

#include "client/inputs/Input.h"

namespace passblame {

/// Returns what to run on the module at \p Path, without an LLVM unless the
/// corpus's command has one. The file is not read.
std::vector<Draft> draftsForModule(const std::string &Path,
                                   const InputContext &Context);

} // namespace passblame

#endif
