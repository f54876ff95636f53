#include "pipelines/linked/verify/BlockVerifier.h"

#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/verify/Surroundings.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace passblame {
namespace {

/// Takes blocks out of their function's list while it lives. Unlike removing
/// them, this keeps their parents, names, numbers and uses. So the verifier
/// does not visit them, but still finds them along the edges of the CFG.
class HiddenBlocks {
public:
  explicit HiddenBlocks(ArrayRef<BasicBlock *> Blocks) {
    for (BasicBlock *Block : Blocks) {
      Followers.push_back(std::next(Block->getIterator()));
      Aside.splice(Aside.end(), Aside, Block->getIterator());
    }
  }
  HiddenBlocks(const HiddenBlocks &) = delete;
  HiddenBlocks &operator=(const HiddenBlocks &) = delete;

  ~HiddenBlocks() {
    for (Function::iterator Follower : reverse(Followers))
      Aside.splice(Follower, Aside, Aside.back().getIterator());
  }

private:
  simple_ilist<BasicBlock> Aside;
  SmallVector<Function::iterator, 32> Followers;
};

} // namespace

static uint64_t stampEdges(const Function &F) {
  Digest Edges;
  for (const BasicBlock &Block : F) {
    Edges.pointer(&Block);
    for (const BasicBlock *Successor : successors(&Block))
      Edges.pointer(Successor);
    Edges.pointer(nullptr);
  }
  return Edges.take();
}

static bool definitionsDominateUses(Function &F, ArrayRef<BasicBlock *> Users) {
  DominatorTree Tree(F);
  for (const BasicBlock *Block : Users)
    for (const Instruction &I : *Block)
      for (const Use &Operand : I.operands())
        if (isa<Instruction>(Operand) && !Tree.dominates(Operand, Operand))
          return false;
  return true;
}

bool BlockVerifier::acceptsWithout(Function &F, ArrayRef<BasicBlock *> Blocks) {
  HiddenBlocks Hidden(Blocks);
  return Verifier.accepts(F);
}

bool BlockVerifier::accepts(Function &F) {
  Accepted Before = std::exchange(Functions[&F], {});
  Accepted Now{.Header = stampHeader(F)};
  Now.Blocks.reserve(Before.Blocks.size());

  Surroundings Around;
  SmallVector<BasicBlock *, 32> Unchanged;
  for (BasicBlock &Block : F)
    if (std::optional<uint64_t> Stamp = Around.stampBlock(Block)) {
      // The set reserves the largest two numbers.
      uint64_t Key = *Stamp >> 1;
      Now.Blocks.insert(Key);
      // The verifier takes the first block that it sees for the entry.
      if (!Block.isEntryBlock() && Before.Blocks.contains(Key))
        Unchanged.push_back(&Block);
    }
  if (Now.Header != Before.Header || Around.hasConflict())
    Unchanged.clear();

  if (!acceptsWithout(F, Unchanged))
    return false;
  // A new edge can break a use in a block that is far away from it.
  Now.Edges = stampEdges(F);
  if (Now.Edges != Before.Edges && !Unchanged.empty() &&
      !definitionsDominateUses(F, Unchanged))
    return false;
  Functions[&F] = std::move(Now);
  return true;
}

} // namespace passblame
