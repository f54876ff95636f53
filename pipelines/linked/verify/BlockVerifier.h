#ifndef PASSBLAME_PIPELINES_LINKED_VERIFY_BLOCKVERIFIER_H
#define PASSBLAME_PIPELINES_LINKED_VERIFY_BLOCKVERIFIER_H

#include "pipelines/linked/verify/CachingVerifier.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Function.h"

namespace passblame {

/// Shows LLVM's verifier only those blocks of a function that can have become
/// invalid since it last accepted the function. A pass usually changes a few.
/// As with CachingVerifier, a failure has to be confirmed.
class BlockVerifier {
public:
  explicit BlockVerifier(llvm::Module &M) : Verifier(M) {}

  bool accepts(llvm::Function &F);
  bool acceptsGlobals() { return Verifier.acceptsGlobals(); }

private:
  /// The stamps of a function when it was last accepted.
  struct Accepted {
    uint64_t Header = 0, Edges = 0;
    llvm::DenseSet<uint64_t> Blocks;
  };

  bool acceptsWithout(llvm::Function &F,
                      llvm::ArrayRef<llvm::BasicBlock *> Blocks);

  CachingVerifier Verifier;
  llvm::DenseMap<const llvm::Function *, Accepted> Functions;
};

} // namespace passblame

#endif
