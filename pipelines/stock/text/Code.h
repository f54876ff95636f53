// Reads dumps and outputs, and leaves out what may differ with and without
// debug info. docs/blame.md lists that.

#ifndef PASSBLAME_PIPELINES_STOCK_TEXT_CODE_H
#define PASSBLAME_PIPELINES_STOCK_TEXT_CODE_H

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace passblame {

struct Code {
  /// For a diff.
  std::string Text;
  /// It does not depend on the names and numbers of values.
  uint64_t Hash = 0;
  /// The global names in the text.
  std::set<std::string> References;
};

/// By function. The empty name stands for the rest of a whole module.
using CodeMap = std::map<std::string, Code>;

/// Reads a module, or a dump of some of its functions.
CodeMap readIR(std::string_view Text);
/// Reads the dump of a loop, which has only some blocks.
Code readBlocks(std::string_view Text);
/// Reads the dumps of machine functions, or a file of machine IR.
CodeMap readMachineCode(std::string_view Text);
/// It needs the comments that mark where functions begin and end.
CodeMap readAssembly(std::string_view Text);
/// Reads what a compiler has written, which is any of those.
CodeMap readOutput(std::string_view Text);

/// Returns each function of a module as it stands in \p Text.
std::map<std::string, std::string_view> splitFunctions(std::string_view Text);

inline uint64_t hashOf(std::string_view Text) {
  return std::hash<std::string_view>()(Text);
}

} // namespace passblame

#endif
