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

/// Returns zero for a declaration.
uint64_t fingerprint(const llvm::Function &F);

/// Covers everything in the module except its function definitions.
uint64_t fingerprintGlobals(const llvm::Module &M);

/// Also ignores call frame information (CFI).
uint64_t fingerprint(const llvm::MachineFunction &MF);

/// Covers a constant or a global that machine code refers to.
uint64_t fingerprintConstant(const llvm::Value &Constant);

/// Returns whether the metadata serves only as debug info.
bool isDebugOnly(const llvm::Metadata *Node);
bool isDebugOnly(const llvm::NamedMDNode &List);

} // namespace passblame

#endif
