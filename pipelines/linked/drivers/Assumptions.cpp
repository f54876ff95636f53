#include "pipelines/linked/drivers/Assumptions.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace passblame {

/// \p Holder is a function or a call.
static void dropValueAttributes(auto &Holder) {
  AttributeMask Claims;
  for (Attribute::AttrKind Kind :
       {Attribute::NoAlias, Attribute::NoFPClass, Attribute::NonNull,
        Attribute::NoUndef, Attribute::Range})
    Claims.addAttribute(Kind);
  Holder.removeRetAttrs(Claims);
  for (unsigned Index = 0; Index < Holder.arg_size(); ++Index)
    Holder.removeParamAttrs(Index, Claims);
}

void dropAssumptions(Module &M) {
  for (Function &F : M) {
    if (!F.isIntrinsic())
      dropValueAttributes(F);
    for (Instruction &I : instructions(F)) {
      I.dropPoisonGeneratingFlags();
      I.dropUnknownNonDebugMetadata();
      if (auto *Call = dyn_cast<CallBase>(&I))
        dropValueAttributes(*Call);
    }
  }
}

} // namespace passblame
