// The target, chosen as each stock tool chooses it.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_TARGETS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_TARGETS_H

#include "pipelines/linked/drivers/Input.h"

#include "llvm/Analysis/TargetLibraryInfo.h"

namespace passblame {

/// Sets `In.Target` for a module that states \p Triple and \p Layout. Returns
/// the data layout that overrides \p Layout, if any.
llvm::Expected<std::optional<std::string>> chooseTarget(v1::Tool Tool,
                                                        llvm::StringRef Triple,
                                                        llvm::StringRef Layout,
                                                        Input &In);

/// Writes -mcpu and its like into the parsed module and its target.
void applyTargetFlags(v1::Tool Tool, Input &In);

/// The library functions that passes may rely on.
llvm::Expected<llvm::TargetLibraryInfoImpl> libraryInfo(const Input &In);

} // namespace passblame

#endif
