#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_ASSEMBLY_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_ASSEMBLY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace llvm {
class MCAsmInfo;
} // namespace llvm

namespace passblame {

/// The bytes of the output that one function wrote.
struct AssemblyPart {
  std::string Function;
  size_t Begin = 0, End = 0;
};

/// Maps each function's name to its code and data. The empty name maps to
/// everything outside functions.
using Assembly = std::map<std::string, std::string>;

/// Drops debug sections, line and frame directives, comments and unused
/// temporary labels, and numbers the other temporary labels by their place.
Assembly canonicalize(llvm::StringRef Text, llvm::ArrayRef<AssemblyPart> Parts,
                      const llvm::MCAsmInfo &Syntax);

} // namespace passblame

#endif
