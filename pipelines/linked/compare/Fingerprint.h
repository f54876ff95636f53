// A fingerprint is a hash of content that leaves out debug info, local names
// and numbering. Equal code has equal fingerprints, in any process.

#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_FINGERPRINT_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_FINGERPRINT_H

#include <cstdint>

namespace llvm {
class Function;
class MachineFunction;
class Metadata;
class Module;
class NamedMDNode;
class Value;
} // namespace llvm

namespace passblame {

/// Zero for a declaration.
uint64_t fingerprint(const llvm::Function &F);

/// All of the module but its defined functions.
uint64_t fingerprintGlobals(const llvm::Module &M);

/// Leaves out frame information too.
uint64_t fingerprint(const llvm::MachineFunction &MF);

/// For a constant or a global that machine code mentions.
uint64_t fingerprintConstant(const llvm::Value &Constant);

/// Whether it is there only for a debugger's sake.
bool isDebugOnly(const llvm::Metadata *Node);
bool isDebugOnly(const llvm::NamedMDNode &List);

} // namespace passblame

#endif
