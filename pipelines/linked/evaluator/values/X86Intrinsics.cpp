// The SSE and AVX intrinsics on integers that LLVM folds to plain IR.

#include "pipelines/linked/evaluator/values/Operations.h"

using namespace llvm;

namespace passblame::evaluator {

static std::optional<unsigned> shiftOf(StringRef Name) {
  if (Name == "psll")
    return Instruction::Shl;
  if (Name == "psrl")
    return Instruction::LShr;
  if (Name == "psra")
    return Instruction::AShr;
  return std::nullopt;
}

/// Unlike an instruction, it shifts all bits out if the count is too large.
static Lane shift(unsigned Opcode, const Lane &A, const Lane &Count) {
  unsigned Width = A.width();
  if (!A.isDefined() || !Count.isSure())
    return Lane::unknown(Width);
  if (Count.Bits.uge(Width) && Opcode != Instruction::AShr)
    return Lane::of(Width, 0);
  return integerBinary(Opcode, {}, A,
                       Lane::of(Width, Count.Bits.getLimitedValue(Width - 1)));
}

static std::optional<APInt> compute(StringRef Name, const APInt &A,
                                    const APInt &B) {
  unsigned Width = A.getBitWidth(), Wide = 2 * Width;
  if (Name == "pavg")
    return (A.zext(Wide) + B.zext(Wide) + 1).extractBits(Width, 1);
  if (Name == "pmulh")
    return (A.sext(Wide) * B.sext(Wide)).extractBits(Width, Width);
  if (Name == "pmulhu")
    return (A.zext(Wide) * B.zext(Wide)).extractBits(Width, Width);
  return std::nullopt;
}

/// The Language Reference does not say what they make of poison, so that gives
/// an unknown value.
std::optional<Lanes> x86Intrinsic(StringRef FullName,
                                  ArrayRef<Lanes> Operands) {
  if (!FullName.consume_front("llvm.x86.") || Operands.size() != 2 ||
      FullName.starts_with("mmx") || FullName.contains("mask"))
    return std::nullopt;
  StringRef Name = FullName.split('.').second.split('.').first;
  const Lanes &A = Operands[0], &B = Operands[1];
  Lanes Result;
  if (std::optional<unsigned> Opcode = shiftOf(Name.take_front(4))) {
    // The count is an immediate, one for each lane, or the low half of a
    // vector.
    Lane Count = Lane::of(64, 0);
    if (Name.size() == 4)
      regroup(ArrayRef(B).take_front(B.size() / 2), Count,
              /*IsBigEndian=*/false);
    for (unsigned N = 0; N < A.size(); ++N)
      Result.push_back(
          shift(*Opcode, A[N], Name.size() == 4 ? Count : B[N % B.size()]));
    return Result;
  }
  if (A.size() != B.size() || A[0].width() != B[0].width())
    return std::nullopt;
  for (auto [Left, Right] : zip(A, B)) {
    std::optional<APInt> Bits = compute(Name, Left.Bits, Right.Bits);
    if (!Bits)
      return std::nullopt;
    Result.push_back(Left.isSure() && Right.isSure()
                         ? Lane::of(*Bits)
                         : Lane::unknown(Left.width()));
  }
  return Result;
}

} // namespace passblame::evaluator
