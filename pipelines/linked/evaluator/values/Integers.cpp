#include "pipelines/linked/evaluator/values/Operations.h"

using namespace llvm;

namespace passblame::evaluator {

static APInt compute(unsigned Opcode, const APInt &A, const APInt &B) {
  switch (Opcode) {
  case Instruction::Add:
    return A + B;
  case Instruction::Sub:
    return A - B;
  case Instruction::Mul:
    return A * B;
  case Instruction::UDiv:
    return A.udiv(B);
  case Instruction::SDiv:
    return A.sdiv(B);
  case Instruction::URem:
    return A.urem(B);
  case Instruction::SRem:
    return A.srem(B);
  case Instruction::Shl:
    return A.shl(B);
  case Instruction::LShr:
    return A.lshr(B);
  case Instruction::AShr:
    return A.ashr(B);
  case Instruction::And:
    return A & B;
  case Instruction::Or:
    return A | B;
  default:
    return A ^ B;
  }
}

static bool wraps(unsigned Opcode, bool IsSigned, const APInt &A,
                  const APInt &B) {
  bool Wraps = false;
  if (Opcode == Instruction::Add)
    (void)(IsSigned ? A.sadd_ov(B, Wraps) : A.uadd_ov(B, Wraps));
  else if (Opcode == Instruction::Sub)
    (void)(IsSigned ? A.ssub_ov(B, Wraps) : A.usub_ov(B, Wraps));
  else if (Opcode == Instruction::Mul)
    (void)(IsSigned ? A.smul_ov(B, Wraps) : A.umul_ov(B, Wraps));
  else
    Wraps = (IsSigned ? A.shl(B).ashr(B) : A.shl(B).lshr(B)) != A;
  return Wraps;
}

static bool isExact(unsigned Opcode, const APInt &A, const APInt &B) {
  if (Opcode == Instruction::UDiv)
    return A.urem(B).isZero();
  if (Opcode == Instruction::SDiv)
    return A.srem(B).isZero();
  return A.isZero() || B.ule(A.countr_zero());
}

static bool breaksFlags(unsigned Opcode, Flags Has, const APInt &A,
                        const APInt &B) {
  return (Has.NoSignedWrap && wraps(Opcode, /*IsSigned=*/true, A, B)) ||
         (Has.NoUnsignedWrap && wraps(Opcode, /*IsSigned=*/false, A, B)) ||
         (Has.IsExact && !isExact(Opcode, A, B)) ||
         (Has.IsDisjoint && A.intersects(B));
}

/// Whether some choice for the loose bits might break the flags.
static bool mayBreakFlags(unsigned Opcode, Flags Has, const Lane &A,
                          const Lane &B) {
  APInt MostA = A.Bits | A.Loose, MostB = B.Bits | B.Loose;
  if (Opcode == Instruction::Or || Opcode == Instruction::LShr ||
      Opcode == Instruction::AShr)
    return breaksFlags(Opcode, Has, MostA, MostB);
  bool Grows = Opcode == Instruction::Add || Opcode == Instruction::Mul ||
               Opcode == Instruction::Shl;
  if (Grows && MostA.isNonNegative() && MostB.isNonNegative())
    return breaksFlags(Opcode, Has, MostA, MostB);
  return Has.NoSignedWrap || Has.NoUnsignedWrap || Has.IsExact;
}

static APInt looseBits(unsigned Opcode, const Lane &A, const Lane &B) {
  APInt Either = A.Loose | B.Loose;
  switch (Opcode) {
  case Instruction::And:
    return Either & (A.Bits | A.Loose) & (B.Bits | B.Loose);
  case Instruction::Or:
    return Either & (~A.Bits | A.Loose) & (~B.Bits | B.Loose);
  case Instruction::Xor:
    return Either;
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return compute(Opcode, A.Loose, B.Bits);
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
    return APInt::getBitsSetFrom(A.width(), Either.countr_zero());
  default:
    return APInt::getAllOnes(A.width());
  }
}

/// An address with a sure offset added is still an address in its object.
static void keepObject(unsigned Opcode, const Lane &A, const Lane &B,
                       Lane &Result) {
  bool IsSecond = Opcode == Instruction::Add && B.Object;
  const Lane &Address = IsSecond ? B : A, &Offset = IsSecond ? A : B;
  if ((Opcode != Instruction::Add && Opcode != Instruction::Sub) ||
      !Offset.isSure() ||
      AddressRange(A.width()).owner(Result.Bits.getZExtValue()) !=
          Address.Object)
    return;
  Result.Object = Address.Object;
  Result.Basis = Address.Basis;
}

static bool shareObject(const Lane &A, const Lane &B) {
  return A.Object && A.Object == B.Object;
}

Lane integerBinary(unsigned Opcode, Flags Has, const Lane &A, const Lane &B) {
  unsigned Width = A.width();
  if (!A.isDefined() || !B.isDefined())
    return passOn(lessDefined(A, B), Width);
  if (Instruction::isShift(Opcode) && !B.isSure())
    return Lane::unknown(Width);
  if (Instruction::isShift(Opcode) && B.Bits.uge(Width))
    return Lane::poison(Width);

  Lane Result = Lane::of(compute(Opcode, A.Bits, B.Bits));
  bool IsDistance = Opcode == Instruction::Sub && shareObject(A, B);
  if (IsDistance || (A.isSure() && B.isSure())) {
    if (breaksFlags(Opcode, Has, A.Bits, B.Bits))
      return Lane::poison(Width);
  } else if (mayBreakFlags(Opcode, Has, A, B)) {
    return Lane::unknown(Width);
  } else {
    Result.Loose = looseBits(Opcode, A, B);
  }
  if (A.Object || B.Object)
    keepObject(Opcode, A, B, Result);
  derive(Result, A);
  derive(Result, B);
  return Result;
}

static bool holds(CmpInst::Predicate Test, const APInt &A, const APInt &B) {
  switch (Test) {
  case CmpInst::ICMP_EQ:
    return A == B;
  case CmpInst::ICMP_NE:
    return A != B;
  case CmpInst::ICMP_UGT:
    return A.ugt(B);
  case CmpInst::ICMP_UGE:
    return A.uge(B);
  case CmpInst::ICMP_ULT:
    return A.ult(B);
  case CmpInst::ICMP_ULE:
    return A.ule(B);
  case CmpInst::ICMP_SGT:
    return A.sgt(B);
  case CmpInst::ICMP_SGE:
    return A.sge(B);
  case CmpInst::ICMP_SLT:
    return A.slt(B);
  default:
    return A.sle(B);
  }
}

/// Returns the least and the greatest value that a choice can give \p A.
static std::pair<APInt, APInt> extremes(const Lane &A, bool IsSigned) {
  APInt Least = A.Bits & ~A.Loose, Most = A.Bits | A.Loose;
  if (IsSigned && A.Loose.isSignBitSet()) {
    Least.setSignBit();
    Most.clearSignBit();
  }
  if (A.IsNonZero && Least.isZero())
    Least = 1;
  return {Least, Most};
}

/// Whether every choice gives the comparison the same result.
static bool isSettled(CmpInst::Predicate Test, const Lane &A, const Lane &B) {
  if (shareObject(A, B))
    return !CmpInst::isSigned(Test) || !hasChosenAddress(A.Object);
  auto [LeastA, MostA] = extremes(A, CmpInst::isSigned(Test));
  auto [LeastB, MostB] = extremes(B, CmpInst::isSigned(Test));
  if (!CmpInst::isEquality(Test))
    return holds(Test, LeastA, MostB) == holds(Test, MostA, LeastB);
  return !(A.Bits ^ B.Bits).isSubsetOf(A.Loose | B.Loose) ||
         MostA.ult(LeastB) || MostB.ult(LeastA);
}

Lane integerCompare(CmpInst::Predicate Test, Flags Has, const Lane &A,
                    const Lane &B) {
  if (!A.isDefined() || !B.isDefined())
    return passOn(lessDefined(A, B), 1);
  if (Has.HasSameSign && (A.Loose | B.Loose).isSignBitSet())
    return Lane::unknown(1);
  if (Has.HasSameSign && A.Bits.isNegative() != B.Bits.isNegative())
    return Lane::poison(1);
  Lane Result = Lane::of(APInt(1, holds(Test, A.Bits, B.Bits)));
  if ((!A.isSure() || !B.isSure()) && !isSettled(Test, A, B)) {
    Result.Loose.setAllBits();
    Result.MayBeUndef = A.MayBeUndef || B.MayBeUndef;
  }
  return Result;
}

Lane integerCast(unsigned Opcode, Flags Has, const Lane &A, unsigned Width) {
  if (!A.isDefined())
    return passOn(A, Width);
  auto Cast = [&](const APInt &Bits) {
    return Opcode == Instruction::SExt ? Bits.sext(Width)
                                       : Bits.zextOrTrunc(Width);
  };
  // The flags ask that the bits from this one on are all zeros, or all equal.
  unsigned First = Has.IsNonNegative ? A.width() - 1 : Width - Has.NoSignedWrap;
  if (Has.IsNonNegative || Has.NoSignedWrap || Has.NoUnsignedWrap) {
    if (A.Loose.getActiveBits() > First)
      return Lane::unknown(Width);
    if ((Has.IsNonNegative && A.Bits.isNegative()) ||
        (Has.NoUnsignedWrap && !A.Bits.isIntN(Width)) ||
        (Has.NoSignedWrap && !A.Bits.isSignedIntN(Width)))
      return Lane::poison(Width);
  }
  Lane Result{Cast(A.Bits), Cast(A.Loose)};
  Result.IsNonZero = A.IsNonZero && Opcode != Instruction::Trunc;
  derive(Result, A);
  return Result;
}

Lane select(const Lane &Condition, const Lane &IfTrue, const Lane &IfFalse) {
  unsigned Width = IfTrue.width();
  if (!Condition.isDefined())
    return passOn(Condition, Width);
  const Lane &Chosen = Condition.Bits.isOne() ? IfTrue : IfFalse;
  if (Condition.isSure())
    return Chosen;
  if (!IfTrue.isDefined() || !IfFalse.isDefined() || IfTrue.Object ||
      IfFalse.Object)
    return Lane::unknown(Width);
  Lane Result{Chosen.Bits,
              (IfTrue.Bits ^ IfFalse.Bits) | IfTrue.Loose | IfFalse.Loose};
  for (const Lane *Operand : {&Condition, &IfTrue, &IfFalse})
    derive(Result, *Operand);
  return Result;
}

void regroup(ArrayRef<Lane> From, MutableArrayRef<Lane> To, bool IsBigEndian) {
  unsigned FromWidth = From.front().width(), ToWidth = To.front().width();
  auto Nth = [&](auto All, unsigned N) -> auto & {
    return All[IsBigEndian ? All.size() - 1 - N : N];
  };
  for (unsigned N = 0; N < To.size(); ++N) {
    Lane Result = Lane::of(ToWidth, 0);
    for (unsigned Done = 0; Done < ToWidth && !Result.isPoison();) {
      unsigned Position = N * ToWidth + Done, Skipped = Position % FromWidth;
      unsigned Count = std::min(FromWidth - Skipped, ToWidth - Done);
      const Lane &Part = Nth(From, Position / FromWidth);
      if (Part.isDefined()) {
        Result.Bits.insertBits(Part.Bits.extractBits(Count, Skipped), Done);
        Result.Loose.insertBits(Part.Loose.extractBits(Count, Skipped), Done);
        derive(Result, Part);
      } else {
        Result = passOn(Part, ToWidth);
      }
      Done += Count;
    }
    Nth(To, N) = std::move(Result);
  }
}

} // namespace passblame::evaluator
