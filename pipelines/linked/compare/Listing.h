// Code as text, for diffs.

#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_LISTING_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_LISTING_H

#include "proto/worker.pb.h"

namespace llvm {
class Function;
class MachineFunction;
class Module;
} // namespace llvm

namespace passblame {

enum class Debug { Shown, Hidden };

v1::Listing list(const llvm::Function &F, Debug Info);
v1::Listing list(const llvm::MachineFunction &MF, Debug Info);
/// All of the module but the bodies of its functions.
v1::Listing listGlobals(const llvm::Module &M, Debug Info);

} // namespace passblame

#endif
