// Says when two assembly files have the same code, for every engine.

#ifndef PASSBLAME_PIPELINES_BLAME_ASSEMBLY_H
#define PASSBLAME_PIPELINES_BLAME_ASSEMBLY_H

#include <map>
#include <span>
#include <string>
#include <vector>

namespace passblame {

/// The bytes of the output that one function wrote.
struct AssemblyPart {
  std::string Function;
  size_t Begin = 0, End = 0;
};

/// What differs between targets.
struct AssemblySyntax {
  std::string Comment;
  /// Of the symbols that do not reach the object file, such as ".L".
  std::vector<std::string> PrivatePrefixes;
  /// Such as ".byte".
  std::vector<std::string> DataDirectives;
};

/// Maps each function's name to its code and data. The empty name maps to
/// everything outside functions.
using Assembly = std::map<std::string, std::string>;

/// Drops debug sections, line and frame directives, comments and unused
/// temporary labels, and numbers the other temporary labels by their place.
Assembly canonicalize(std::string_view Text,
                      std::span<const AssemblyPart> Parts,
                      const AssemblySyntax &Syntax);

} // namespace passblame

#endif
