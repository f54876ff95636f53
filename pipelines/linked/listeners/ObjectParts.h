// Splits an object file into the parts that debug info must not change.

#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_OBJECTPARTS_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_OBJECTPARTS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/Module.h"

#include <vector>

namespace passblame {

struct ObjectPart {
  /// The name from nameOf(). It is empty for everything outside functions.
  std::string Function;
  /// Points into the object's bytes.
  llvm::StringRef Code;
  /// Covers the relocations too.
  uint64_t Hash = 0;
  /// Whether a different hash proves different code or data. If not, debug
  /// sections may only have moved addresses.
  bool IsExact = false;
};

/// The functions of \p M in the order of their addresses, and then the rest.
/// Debug and unwind sections, and the names of temporary symbols, do not count.
std::vector<ObjectPart> splitObject(llvm::StringRef Object,
                                    const llvm::Module &M);

/// Returns one instruction per line. Bytes that do not decode are shown in hex.
std::string disassemble(const ObjectPart &Part, llvm::Module &M);

} // namespace passblame

#endif
