// An object file, as far as debug info must not change it.

#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_OBJECTPARTS_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_OBJECTPARTS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/Module.h"

#include <vector>

namespace passblame {

struct ObjectPart {
  /// As nameOf spells it. Empty for all that is not a function's code.
  std::string Function;
  /// These point into the object.
  llvm::StringRef Code;
  /// Covers the relocations too.
  uint64_t Hash = 0;
  /// Whether another hash means other code or data, and not just that the debug
  /// sections take room.
  bool IsExact = false;
};

/// The functions of \p M in the order of their addresses, and then the rest.
/// Debug and unwind sections, and the names of temporary symbols, do not count.
std::vector<ObjectPart> splitObject(llvm::StringRef Object,
                                    const llvm::Module &M);

/// An instruction on each line, or bytes where there is none.
std::string disassemble(const ObjectPart &Part, llvm::Module &M);

} // namespace passblame

#endif
