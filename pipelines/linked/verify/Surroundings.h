// What LLVM's verifier reads outside a block while it checks that block. With
// the block's own stamp, this says whether it can have become invalid. Left out
// are the types of TBAA and of debug info, which CachingVerifier takes to be
// unchanged too.

#ifndef PASSBLAME_PIPELINES_LINKED_VERIFY_SURROUNDINGS_H
#define PASSBLAME_PIPELINES_LINKED_VERIFY_SURROUNDINGS_H

#include "pipelines/linked/compare/Digest.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

#include <optional>

namespace passblame {

/// Reads the blocks of one function, which must not change meanwhile.
class Surroundings {
public:
  /// Hashes \p Block, its metadata, the edges that lead to it, and the place,
  /// kind and type of each value that it uses. Dominance is not covered.
  /// Returns nothing if the verifier may read more than that.
  std::optional<uint64_t> stampBlock(const llvm::BasicBlock &Block);

  /// Whether two of the blocks disagree on the type of an exception, or on the
  /// variable of a parameter. The verifier has to see both to complain.
  bool hasConflict() const { return HasConflict; }

private:
  void addValue(const llvm::Value *V);
  void addCall(const llvm::CallBase &Call);
  void addSubprogramOf(const llvm::Metadata *Scope);
  void addLocation(const llvm::DILocation &Location);
  void addNode(const llvm::Metadata *Node, unsigned Depth);
  void addDebugOperand(const llvm::Metadata *Location);
  void addVariable(const llvm::DbgVariableRecord &Record,
                   const llvm::DILocation &Location);
  void addRecord(const llvm::DbgRecord &Record);
  void addRecordsOf(llvm::DIAssignID &Assignment);
  void addMetadata(const llvm::Instruction &I);
  void addInstruction(const llvm::Instruction &I);
  template <typename T> void expectSame(const T *&First, const T *Now);

  Digest Out;
  const llvm::DILocation *LastCaller = nullptr;
  const llvm::Type *ExceptionType = nullptr;
  llvm::SmallDenseMap<unsigned, const llvm::DILocalVariable *, 8> Parameters;
  bool HasConflict = false;
};

} // namespace passblame

#endif
