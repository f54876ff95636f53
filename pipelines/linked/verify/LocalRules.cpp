#include "pipelines/linked/verify/LocalRules.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace passblame {

/// Other intrinsics can have rules that span the function.
static bool isSimpleIntrinsic(const CallBase &Call, const Function &Callee) {
  if (isa<MemIntrinsic, AssumeInst>(Call) || Call.isLifetimeStartOrEnd())
    return true;
  return Callee.isSpeculatable() && none_of(Call.args(), [](const Use &Given) {
           return Given->getType()->isMetadataTy() ||
                  Given->getType()->isTokenTy();
         });
}

/// For these, the verifier follows a pointer through casts, or looks up a name.
static bool leadsFurther(const CallBase &Call) {
  const Value *Called = Call.getCalledOperand();
  return Called->stripPointerCasts() != Called || Call.hasInAllocaArgument() ||
         Call.getArgOperandWithAttribute(Attribute::SwiftError) ||
         Call.getAttributes().hasFnAttr("alloc-variant-zeroed");
}

static bool isSimpleCall(const CallBase &Call) {
  if (!Call.getCalledOperand() || Call.isConvergent() || leadsFurther(Call) ||
      (Call.hasOperandBundles() && !isa<AssumeInst>(Call)))
    return false;
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  return !Callee || !Callee->isIntrinsic() || isSimpleIntrinsic(Call, *Callee);
}

bool hasOnlyLocalRules(const Instruction &I) {
  if (I.getType()->isTokenTy())
    return false;
  if (isa<CallInst, InvokeInst>(I))
    return isSimpleCall(cast<CallBase>(I));
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return !Slot->isSwiftError();
  return isa<LoadInst, StoreInst, GetElementPtrInst, BranchInst, CmpInst,
             PHINode, BinaryOperator, CastInst, ReturnInst, SelectInst,
             SwitchInst, UnreachableInst, LandingPadInst, ResumeInst,
             ExtractValueInst, InsertValueInst, ExtractElementInst,
             InsertElementInst, ShuffleVectorInst, UnaryOperator, FreezeInst,
             AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(I);
}

} // namespace passblame
