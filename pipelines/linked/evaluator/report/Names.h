// Words for the evaluator's values and places.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_REPORT_NAMES_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_REPORT_NAMES_H

#include "pipelines/linked/evaluator/machine/Machine.h"

namespace passblame::evaluator {

class Names {
public:
  /// \p Live is the module after the change.
  Names(const Snapshot &Module, const llvm::Module &Live)
      : Module(Module), Live(Live) {}

  /// Such as "@main", "obj1" or "a local object".
  std::string object(ObjectId Id) const;
  /// Such as "obj1[8]".
  std::string bytes(ObjectId Id, int64_t Offset) const;
  /// \p In is the run that has the value.
  std::string value(const Lane &Value, const Field &Type, Machine &In) const;
  const llvm::Function *function(ObjectId Id) const;
  /// Empty if there is no such instruction.
  v1::ProgramRun::Place place(Location At) const;

private:
  const Snapshot &Module;
  const llvm::Module &Live;
};

} // namespace passblame::evaluator

#endif
