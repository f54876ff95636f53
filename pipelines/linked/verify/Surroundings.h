// What LLVM's verifier reads outside a block while it checks that block. With
// the block's own stamp, this says whether it can have become invalid.

#ifndef PASSBLAME_PIPELINES_LINKED_VERIFY_SURROUNDINGS_H
#define PASSBLAME_PIPELINES_LINKED_VERIFY_SURROUNDINGS_H

#include "pipelines/linked/compare/Digest.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

#include <optional>

namespace passblame {

/// Reads the blocks of one function.
class Surroundings {
public:
  /// Hashes \p Block, the edges that lead to it, and the place, kind and type
  /// of each value that it uses. Dominance is not covered. Returns nothing if
  /// the verifier may read more than that for one of its instructions.
  std::optional<uint64_t> stampWith(const llvm::BasicBlock &Block);

  /// Whether two of the blocks disagree on the type of an exception, or on the
  /// variable of a parameter. The verifier has to see both to complain.
  bool hasConflict() const { return HasConflict; }

private:
  void addKindAndType(const llvm::Value &V);
  void addOperand(const llvm::Value *V);
  void addCall(const llvm::CallBase &Call);
  void addRecord(const llvm::DbgVariableRecord &Record);
  void addDescribed(const llvm::Metadata *Location);
  void addInstruction(const llvm::Instruction &I);
  void agreeOn(unsigned Subject, const void *Answer);

  Digest Out;
  /// Subject 0 is the type of an exception, and N is the N-th parameter.
  llvm::SmallDenseMap<unsigned, const void *, 8> Answers;
  bool HasConflict = false;
};

} // namespace passblame

#endif
