#include "pipelines/linked/evaluator/code/Translate.h"

#include "pipelines/linked/Compat.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace passblame::evaluator {

Flags flagsOfFloats(const Function &F) {
  auto IsOn = [&](StringRef Name) {
    return F.getFnAttribute(Name).getValueAsString() == "true";
  };
  bool IsUnsafe = IsOn("unsafe-fp-math");
  return {.NoNaNs = IsOn("no-nans-fp-math"),
          .NoInfinities = IsOn("no-infs-fp-math"),
          .NoSignedZeros = IsUnsafe || IsOn("no-signed-zeros-fp-math"),
          .IsApproximate = IsUnsafe || F.hasFnAttribute(Attribute::StrictFP),
          .MayFlushDenormals = F.getDenormalMode(APFloat::IEEEsingle()) !=
                                   DenormalMode::getIEEE() ||
                               F.getDenormalMode(APFloat::IEEEdouble()) !=
                                   DenormalMode::getIEEE()};
}

static Flags fastMathFlags(const Instruction &I, Flags Has) {
  // What holds for a whole function is about its arithmetic, and says nothing
  // of the values that it only moves.
  if (isa<PHINode, SelectInst>(I) ||
      (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
    Has = {};
  FastMathFlags Own = I.getFastMathFlags();
  Has.NoNaNs |= Own.noNaNs();
  Has.NoInfinities |= Own.noInfs();
  Has.NoSignedZeros |= Own.noSignedZeros();
  Has.IsApproximate |= Own.allowReassoc() || Own.allowReciprocal() ||
                       Own.allowContract() || Own.approxFunc() ||
                       I.hasMetadata(LLVMContext::MD_fpmath);
  return Has;
}

static bool startsLifetime(const User *U) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(U))
    return Call->getIntrinsicID() == Intrinsic::lifetime_start;
  return isa<BitCastInst>(U) && any_of(U->users(), startsLifetime);
}

static bool isDirect(const Use &U) {
  const auto *I = cast<Instruction>(U.getUser());
  return isa<LoadInst>(I) || I->isLifetimeStartOrEnd() ||
         (isa<StoreInst>(I) &&
          U.getOperandNo() == StoreInst::getPointerOperandIndex());
}

Flags flagsOf(const Instruction &I, Flags OfFloats) {
  Flags Has = isa<FPMathOperator>(I) ? fastMathFlags(I, OfFloats) : Flags();
  if (isa<FPExtInst, FPTruncInst>(I))
    Has.MayFlushDenormals = OfFloats.MayFlushDenormals;
  if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    Has.NoSignedWrap = I.hasNoSignedWrap();
    Has.NoUnsignedWrap = I.hasNoUnsignedWrap();
  } else if (const auto *Step = dyn_cast<GetElementPtrInst>(&I)) {
    Has.IsInBounds = Step->isInBounds();
    Has.NoSignedWrap = Step->hasNoUnsignedSignedWrap();
    Has.NoUnsignedWrap = Step->hasNoUnsignedWrap();
  } else if (const auto *Or = dyn_cast<PossiblyDisjointInst>(&I)) {
    Has.IsDisjoint = Or->isDisjoint();
  } else if (const auto *Call = dyn_cast<CallInst>(&I)) {
    Has.IsTail = Call->isTailCall();
  } else if (isa<AllocaInst>(I)) {
    Has.StartsDead = any_of(I.users(), startsLifetime);
    Has.IsDirect = all_of(I.uses(), isDirect);
  }
  Has.IsExact = isa<PossiblyExactOperator>(I) && I.isExact();
  Has.IsNonNegative = isa<PossiblyNonNegInst>(I) && I.hasNonNeg();
  Has.HasSameSign = compat::hasSameSign(I);
  Has.IsVolatile = I.isVolatile();
  Has.IsAtomic = I.isAtomic();
  return Has;
}

uint64_t unseenPartOf(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->isInlineAsm()) {
    const auto &Asm = cast<InlineAsm>(*Call->getCalledOperand());
    return mix(xxh3_64bits(Asm.getAsmString()),
               xxh3_64bits(Asm.getConstraintString()));
  }
  if (!I.isAtomic())
    return 0;
  AtomicOrdering Ordering =
      TypeSwitch<const Instruction *, AtomicOrdering>(&I)
          .Case<LoadInst, StoreInst, FenceInst, AtomicRMWInst>(
              [](const auto *Own) { return Own->getOrdering(); })
          .Default([](const auto *Other) {
            return cast<AtomicCmpXchgInst>(Other)->getMergedOrdering();
          });
  return mix(mix(I.getOpcode(), static_cast<uint64_t>(Ordering)),
             *getAtomicSyncScopeID(&I));
}

AliasTags aliasTagsOf(const Instruction &I) {
  if (!I.hasMetadataOtherThanDebugLoc())
    return {};
  return {I.getMetadata(LLVMContext::MD_tbaa),
          I.getMetadata(LLVMContext::MD_alias_scope),
          I.getMetadata(LLVMContext::MD_noalias),
          I.hasMetadata(LLVMContext::MD_invariant_load) ||
              I.hasMetadata(LLVMContext::MD_invariant_group),
          I.getMetadata(LLVMContext::MD_tbaa_struct)};
}

} // namespace passblame::evaluator
