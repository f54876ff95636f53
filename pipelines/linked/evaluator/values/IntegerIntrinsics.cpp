#include "pipelines/linked/evaluator/values/Operations.h"

using namespace llvm;

namespace passblame::evaluator {

static APInt funnelShift(const APInt &High, const APInt &Low,
                         const APInt &Amount, bool IsLeft) {
  unsigned Width = High.getBitWidth(), By = Amount.urem(Width);
  return High.concat(Low).extractBits(Width, IsLeft ? Width - By : By);
}

/// \p In has at least three entries, whatever the number of operands.
static std::optional<APInt> compute(Intrinsic::ID Id, ArrayRef<APInt> In,
                                    unsigned Width) {
  const APInt &A = In[0], &B = In[1];
  auto Ordering = [&](bool IsLess) {
    return IsLess ? APInt::getAllOnes(Width) : APInt(Width, A != B);
  };
  switch (Id) {
  case Intrinsic::abs:
    return A.abs();
  case Intrinsic::smax:
    return A.sgt(B) ? A : B;
  case Intrinsic::smin:
    return A.slt(B) ? A : B;
  case Intrinsic::umax:
    return A.ugt(B) ? A : B;
  case Intrinsic::umin:
    return A.ult(B) ? A : B;
  case Intrinsic::scmp:
    return Ordering(A.slt(B));
  case Intrinsic::ucmp:
    return Ordering(A.ult(B));
  case Intrinsic::ctpop:
    return APInt(Width, A.popcount());
  case Intrinsic::ctlz:
    return APInt(Width, A.countl_zero());
  case Intrinsic::cttz:
    return APInt(Width, A.countr_zero());
  case Intrinsic::bswap:
    return A.byteSwap();
  case Intrinsic::bitreverse:
    return A.reverseBits();
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return funnelShift(A, B, In[2], Id == Intrinsic::fshl);
  case Intrinsic::sadd_sat:
    return A.sadd_sat(B);
  case Intrinsic::uadd_sat:
    return A.uadd_sat(B);
  case Intrinsic::ssub_sat:
    return A.ssub_sat(B);
  case Intrinsic::usub_sat:
    return A.usub_sat(B);
  case Intrinsic::sshl_sat:
    return A.isZero() ? A : A.sshl_sat(B);
  case Intrinsic::ushl_sat:
    return A.isZero() ? A : A.ushl_sat(B);
  default:
    return std::nullopt;
  }
}

/// Returns whether the operands make poison, or nothing if no operands can.
static std::optional<bool> makesPoison(Intrinsic::ID Id, const APInt &A,
                                       const APInt &B) {
  if (Id == Intrinsic::sshl_sat || Id == Intrinsic::ushl_sat)
    return B.uge(A.getBitWidth());
  if (Id == Intrinsic::abs && B.isOne())
    return A.isMinSignedValue();
  if ((Id == Intrinsic::ctlz || Id == Intrinsic::cttz) && B.isOne())
    return A.isZero();
  return std::nullopt;
}

std::optional<Lane> integerIntrinsic(Intrinsic::ID Id, ArrayRef<Lane> Operands,
                                     unsigned Width) {
  SmallVector<APInt, 3> Bits;
  const Lane *Least = &Operands.front();
  for (const Lane &Each : Operands) {
    Bits.push_back(Each.Bits);
    Least = &lessDefined(*Least, Each);
  }
  Bits.resize(3);
  std::optional<APInt> Computed = compute(Id, Bits, Width);
  if (!Computed)
    return std::nullopt;
  if (!Least->isDefined())
    return passOn(*Least, Width);

  bool IsSure = all_of(Operands, std::mem_fn(&Lane::isSure));
  std::optional<bool> IsPoison = makesPoison(Id, Bits[0], Bits[1]);
  if (IsPoison.has_value() && !IsSure)
    return Lane::unknown(Width);
  if (IsPoison.value_or(false))
    return Lane::poison(Width);
  Lane Result = IsSure ? Lane::of(*Computed) : Lane::any(*Computed);
  for (const Lane &Each : Operands)
    derive(Result, Each);
  return Result;
}

std::optional<std::pair<Lane, Lane>>
withOverflow(Intrinsic::ID Id, const Lane &A, const Lane &B) {
  unsigned Opcode = Instruction::Mul;
  if (Id == Intrinsic::sadd_with_overflow ||
      Id == Intrinsic::uadd_with_overflow)
    Opcode = Instruction::Add;
  else if (Id == Intrinsic::ssub_with_overflow ||
           Id == Intrinsic::usub_with_overflow)
    Opcode = Instruction::Sub;
  else if (Id != Intrinsic::smul_with_overflow &&
           Id != Intrinsic::umul_with_overflow)
    return std::nullopt;
  bool IsSigned = Id == Intrinsic::sadd_with_overflow ||
                  Id == Intrinsic::ssub_with_overflow ||
                  Id == Intrinsic::smul_with_overflow;

  Lane Result = integerBinary(Opcode, {}, A, B);
  if (!Result.isDefined())
    return std::pair(Result, passOn(Result, 1));
  Flags NoWrap{.NoSignedWrap = IsSigned, .NoUnsignedWrap = !IsSigned};
  Lane Checked = integerBinary(Opcode, NoWrap, A, B);
  return std::pair(Result, Checked.isUnknown()
                               ? Lane::unknown(1)
                               : Lane::of(1, Checked.isPoison()));
}

} // namespace passblame::evaluator
