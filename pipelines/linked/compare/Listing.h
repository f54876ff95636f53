// A listing is IR or machine IR printed as text, for use in diffs.

#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_LISTING_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_LISTING_H

#include "proto/run.pb.h"

namespace llvm {
class Function;
class MachineFunction;
class Module;
} // namespace llvm

namespace passblame {

enum class Debug { Shown, Hidden };

v1::Listing list(const llvm::Function &F, Debug Info);
v1::Listing list(const llvm::MachineFunction &MF, Debug Info);
/// Prints everything in the module except the bodies of its functions.
v1::Listing listGlobals(const llvm::Module &M, Debug Info);

} // namespace passblame

#endif
