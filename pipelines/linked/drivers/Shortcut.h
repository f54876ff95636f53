// Lets a replay leave out the optimiser, and the code of most functions, while
// its executions keep the numbers that they have in a whole run.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_SHORTCUT_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_SHORTCUT_H

#include "proto/run.pb.h"

#include "llvm/ADT/DenseMap.h"

#include <map>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace passblame {

/// Drops the code of all functions but those that \p Variant names, if it names
/// any.
void keepOnlyChosenFunctions(llvm::Module &M,
                             const v1::RunSpec::Variant &Variant);

/// Follows the code generator from function to function.
class Visits {
public:
  using Visit = v1::CodegenStart::Visit;
  explicit Visits(const v1::RunSpec &Spec);

  /// An execution starts on \p F, or without one on the module. This run would
  /// number it \p Execution. Returns the numbers that it has in a whole run, if
  /// they may be others.
  const Visit *enter(const llvm::Function *F, unsigned Execution,
                     unsigned LastBisectLimit);
  /// Adds what RunSpec.record asks for.
  void finish(v1::RunResult &Result);

private:
  const bool Records;
  v1::CodegenStart Recorded;
  std::map<std::pair<std::string, unsigned>, const Visit *> OfWholeRun;
  llvm::DenseMap<const llvm::Function *, unsigned> Counts;
  std::optional<const llvm::Function *> Last;
};

} // namespace passblame

#endif
