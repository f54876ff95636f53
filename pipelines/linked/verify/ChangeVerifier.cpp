#include "pipelines/linked/verify/ChangeVerifier.h"

#include "pipelines/linked/compare/Stamp.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace passblame {

void ChangeVerifier::start(Module &Valid) {
  M = &Valid;
  Filter = std::make_unique<BlockVerifier>(Valid);
  Stamps.clear();
  for (Function &F : Valid)
    Stamps[&F] = stamp(F);
  GlobalsStamp = stampGlobals(Valid);
  AllIsChecked = true;
}

void ChangeVerifier::beforePass(v1::Reach Reach) {
  forEachInReach([&](Function &F) {
    if (&F != JustChecked && !AllIsChecked)
      check(F);
  });
  if (Reach == v1::REACH_MODULE && !AllIsChecked)
    checkGlobals();
  if (Reach == v1::REACH_CALL_GRAPH)
    forEachInReach([&](Function &F) { checkCallees(F); });
}

void ChangeVerifier::afterUnwatchedPass() {
  JustChecked = nullptr;
  AllIsChecked = false;
}

void ChangeVerifier::afterPass(v1::Reach Reach) {
  afterUnwatchedPass();
  forEachInReach([&](Function &F) {
    check(F);
    JustChecked = &F;
  });
  if (Reach == v1::REACH_MODULE) {
    checkGlobals();
    AllIsChecked = true;
  }
}

void ChangeVerifier::check(Function &F) {
  if (mustBeValid(&F) && updateHash(Stamps[&F], stamp(F)) &&
      !Filter->accepts(F))
    suspect(&F);
}

/// The inliner reads callees, and deletes them.
void ChangeVerifier::checkCallees(Function &Caller) {
  if (std::exchange(LastCaller, &Caller) == &Caller)
    return;
  SmallPtrSet<Function *, 16> Seen;
  for (Instruction &I : instructions(Caller))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Function *Callee = Call->getCalledFunction();
          Callee && Callee->isDiscardableIfUnused() &&
          Seen.insert(Callee).second)
        check(*Callee);
}

/// The verifier finds a shared DISubprogram only when it walks all functions.
static bool sharesSubprogram(const Module &M) {
  SmallPtrSet<const MDNode *, 32> Seen;
  return any_of(M, [&](const Function &F) {
    const MDNode *Subprogram = F.getMetadata(LLVMContext::MD_dbg);
    return Subprogram && !F.isDeclaration() && !Seen.insert(Subprogram).second;
  });
}

void ChangeVerifier::checkGlobals() {
  if (mustBeValid(nullptr) && updateHash(GlobalsStamp, stampGlobals(*M)) &&
      (!Filter->acceptsGlobals() || sharesSubprogram(*M)))
    suspect(nullptr);
}

} // namespace passblame
