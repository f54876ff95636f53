#include "pipelines/linked/evaluator/values/Operations.h"

#include "llvm/ADT/APSInt.h"

#include <cmath>

using namespace llvm;

namespace passblame::evaluator {

constexpr RoundingMode Nearest = RoundingMode::NearestTiesToEven;

/// LLVM may give a NaN any sign and payload. It stays quiet, unless an operand
/// was signalling.
static APInt nanChoices(const fltSemantics &Format) {
  return ~APFloat::getQNaN(Format).bitcastToAPInt();
}

/// Whether \p A is one number, or else a quiet NaN under every choice.
static bool isOneNumber(const Lane &A, const fltSemantics &Format) {
  // x86_fp80 has encodings that stand for no number of their own.
  if (A.width() == 80 && APFloat(Format, A.Bits).bitcastToAPInt() != A.Bits)
    return false;
  return A.Loose.isZero() || (A.Loose.isSubsetOf(nanChoices(Format)) &&
                              (A.Bits | nanChoices(Format)).isAllOnes());
}

static bool breaksFlags(Flags Has, const APFloat &Number) {
  return (Has.NoNaNs && Number.isNaN()) ||
         (Has.NoInfinities && Number.isInfinity());
}

namespace {

/// The operands of one operation, and what they imply for its result.
class FloatOperands {
public:
  FloatOperands(Flags Has, const fltSemantics &Format, ArrayRef<Lane> All)
      : Has(Has), All(All) {
    for (const Lane &Each : All) {
      const APFloat &Number = Numbers.emplace_back(Format, Each.Bits);
      Least = &lessDefined(*Least, Each);
      IsOpen |= !isOneNumber(Each, Format) ||
                (Has.MayFlushDenormals && Number.isDenormal());
    }
  }

  const APFloat &operator[](size_t N) const { return Numbers[N]; }

  /// Makes the lane for a result that is not a float.
  Lane result(APInt Bits) const {
    unsigned Width = Bits.getBitWidth();
    if (!Least->isDefined())
      return passOn(*Least, Width);
    if (IsOpen && (Has.NoNaNs || Has.NoInfinities))
      return Lane::unknown(Width);
    if (any_of(Numbers, [&](const APFloat &N) { return breaksFlags(Has, N); }))
      return Lane::poison(Width);
    Lane Result =
        IsOpen ? Lane::any(std::move(Bits)) : Lane::of(std::move(Bits));
    for (const Lane &Each : All)
      derive(Result, Each);
    return Result;
  }

  /// Makes the lane for the result of arithmetic.
  Lane result(const APFloat &Number) const {
    Lane Result = result(Number.bitcastToAPInt());
    if (!Result.isDefined())
      return Result;
    if (Has.IsApproximate)
      return approximate(Number);
    if (breaksFlags(Has, Number))
      return Lane::poison(Result.width());
    // A denormal may round to the least normal number, or be flushed before.
    bool IsTiny = Number.isDenormal() || Number.isSmallestNormalized();
    if (any_of(Numbers, std::mem_fn(&APFloat::isSignaling)) ||
        (Has.MayFlushDenormals && IsTiny))
      Result.Loose.setAllBits();
    else if (Number.isNaN())
      Result.Loose |= nanChoices(Number.getSemantics());
    if (Number.isZero() && (Has.NoSignedZeros || Has.MayFlushDenormals))
      Result.Loose.setSignBit();
    return Result;
  }

  /// Makes the lane for arithmetic that LLVM may do in another way.
  Lane approximate(const APFloat &Number) const {
    Lane Result = result(Number.bitcastToAPInt());
    if (Result.isDefined() && (Has.NoNaNs || Has.NoInfinities))
      return Lane::unknown(Result.width());
    if (Result.isDefined())
      Result.Loose.setAllBits();
    return Result;
  }

  bool hasZeroOfAnySign(size_t N) const {
    return Has.NoSignedZeros && Numbers[N].isZero();
  }
  bool isOpen() const { return IsOpen; }

private:
  Flags Has;
  ArrayRef<Lane> All;
  SmallVector<APFloat, 3> Numbers;
  const Lane *Least = &All.front();
  /// The choices for the operands make them different numbers.
  bool IsOpen = false;
};

} // namespace

static Lane withAnySign(Lane Result) {
  if (Result.isDefined())
    Result.Loose.setSignBit();
  return Result;
}

void applyFastMath(Flags Has, const fltSemantics &Format, Lane &Result) {
  if (!Result.isDefined() ||
      !(Has.NoNaNs || Has.NoInfinities || Has.NoSignedZeros))
    return;
  APFloat Number(Format, Result.Bits);
  bool IsOpen = !isOneNumber(Result, Format);
  if (IsOpen && (Has.NoNaNs || Has.NoInfinities))
    Result = Lane::unknown(Result.width());
  else if (breaksFlags(Has, Number))
    Result = Lane::poison(Result.width());
  else if (Has.NoSignedZeros && (IsOpen || Number.isZero()))
    Result.Loose.setSignBit();
}

/// Gives \p A the sign of \p Sign. This works on bits, even those of a NaN.
static Lane copySign(Flags Has, const fltSemantics &Format, Lane A,
                     const Lane &Sign) {
  applyFastMath(Has, Format, A);
  if (!A.isDefined() || !Sign.isDefined())
    return passOn(lessDefined(A, Sign), A.width());
  A.Bits.setBitVal(A.width() - 1, Sign.Bits.isNegative());
  A.Loose.setBitVal(A.width() - 1, Sign.Loose.isNegative());
  derive(A, Sign);
  applyFastMath(Has, Format, A);
  return A;
}

Lane floatArithmetic(unsigned Opcode, Flags Has, const fltSemantics &Format,
                     ArrayRef<Lane> Operands) {
  if (Opcode == Instruction::FNeg) {
    Lane Opposite = Operands[0];
    Opposite.Bits.flipAllBits();
    return copySign(Has, Format, Operands[0], Opposite);
  }
  FloatOperands In(Has, Format, Operands);
  APFloat Number = In[0];
  if (Opcode == Instruction::FAdd)
    Number.add(In[1], Nearest);
  else if (Opcode == Instruction::FSub)
    Number.subtract(In[1], Nearest);
  else if (Opcode == Instruction::FMul)
    Number.multiply(In[1], Nearest);
  else if (Opcode == Instruction::FDiv)
    Number.divide(In[1], Nearest);
  else
    Number.mod(In[1]);
  if (Opcode == Instruction::FDiv && In.hasZeroOfAnySign(1))
    return withAnySign(In.result(Number));
  return In.result(Number);
}

Lane floatCompare(CmpInst::Predicate Test, Flags Has,
                  const fltSemantics &Format, const Lane &A, const Lane &B) {
  // A predicate's four bits say for which of these outcomes it holds.
  static constexpr APFloat::cmpResult Outcomes[] = {
      APFloat::cmpEqual, APFloat::cmpGreaterThan, APFloat::cmpLessThan,
      APFloat::cmpUnordered};
  std::array Both{A, B};
  FloatOperands In(Has, Format, Both);
  auto Bit = find(Outcomes, In[0].compare(In[1])) - std::begin(Outcomes);
  return In.result(APInt(1, Test >> Bit & 1));
}

static Lane toInteger(const Lane &A, const fltSemantics &Format, unsigned Width,
                      bool IsSigned, bool Saturates) {
  FloatOperands In({}, Format, A);
  APSInt Rounded(Width, !IsSigned);
  bool IsExact = false;
  // APFloat saturates, and gives zero for a NaN, as the intrinsics do.
  bool Fits = In[0].convertToInteger(Rounded, RoundingMode::TowardZero,
                                     &IsExact) != APFloat::opInvalidOp;
  if (Saturates || !A.isDefined() || (Fits && !In.isOpen()))
    return In.result(Rounded);
  return In.isOpen() ? Lane::unknown(Width) : Lane::poison(Width);
}

Lane floatCast(unsigned Opcode, Flags Has, const Lane &A, const Field &From,
               const Field &To) {
  if (!To.Format)
    return toInteger(A, *From.Format, To.Width, Opcode == Instruction::FPToSI,
                     /*Saturates=*/false);
  if (From.Format) {
    FloatOperands In(Has, *From.Format, A);
    APFloat Number = In[0];
    bool LosesInfo = false;
    Number.convert(*To.Format, Nearest, &LosesInfo);
    return In.result(Number);
  }
  Lane Checked = integerCast(Instruction::ZExt, Has, A, A.width() + 1);
  if (!Checked.isDefined())
    return passOn(Checked, To.Width);
  APFloat Number(*To.Format);
  Number.convertFromAPInt(A.Bits, Opcode == Instruction::SIToFP, Nearest);
  Lane Result = A.isSure() ? Lane::of(Number.bitcastToAPInt())
                           : Lane::any(Number.bitcastToAPInt());
  derive(Result, A);
  applyFastMath(Has, *To.Format, Result);
  return Result;
}

std::optional<bool> isInClass(const Lane &A, const fltSemantics &Format,
                              FPClassTest Classes) {
  if (!isOneNumber(A, Format))
    return std::nullopt;
  return (APFloat(Format, A.Bits).classify() & Classes) != fcNone;
}

static Lane extreme(const FloatOperands &In, bool IsMaximum, bool PrefersNaN) {
  const APFloat &A = In[0], &B = In[1];
  if (A.isNaN() || B.isNaN())
    return In.result(A.isNaN() == PrefersNaN ? A : B);
  if (!A.isZero() || !B.isZero() || A.isNegative() == B.isNegative())
    return In.result((A < B) == IsMaximum ? B : A);
  // LLVM's versions differ in whether minnum and maxnum order the zeros.
  Lane Zero = In.result(A.isNegative() == IsMaximum ? B : A);
  return PrefersNaN ? Zero : withAnySign(Zero);
}

static Lane multiplyAdd(const FloatOperands &In, bool MustFuse) {
  APFloat Fused = In[0];
  Fused.fusedMultiplyAdd(In[1], In[2], Nearest);
  APFloat Apart = In[0] * In[1] + In[2];
  if (MustFuse || Fused.bitwiseIsEqual(Apart) ||
      (Fused.isNaN() && Apart.isNaN()))
    return In.result(Fused);
  return In.approximate(Apart);
}

/// APFloat has no square root. IEEE 754 defines the host's exactly.
static std::optional<APFloat> squareRoot(const APFloat &Number) {
  if (&Number.getSemantics() == &APFloat::IEEEsingle())
    return APFloat(std::sqrt(Number.convertToFloat()));
  if (&Number.getSemantics() == &APFloat::IEEEdouble())
    return APFloat(std::sqrt(Number.convertToDouble()));
  return std::nullopt;
}

static std::optional<RoundingMode> roundingOf(Intrinsic::ID Id) {
  switch (Id) {
  case Intrinsic::floor:
    return RoundingMode::TowardNegative;
  case Intrinsic::ceil:
    return RoundingMode::TowardPositive;
  case Intrinsic::trunc:
    return RoundingMode::TowardZero;
  case Intrinsic::round:
    return RoundingMode::NearestTiesToAway;
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return Nearest;
  default:
    return std::nullopt;
  }
}

std::optional<Lane> floatIntrinsic(Intrinsic::ID Id, Flags Has,
                                   const fltSemantics &Format,
                                   ArrayRef<Lane> Operands, unsigned Width) {
  const Lane &A = Operands[0];
  auto In = [&] { return FloatOperands(Has, Format, Operands); };
  if (std::optional<RoundingMode> Mode = roundingOf(Id)) {
    APFloat Number(Format, A.Bits);
    Number.roundToIntegral(*Mode);
    return In().result(Number);
  }
  switch (Id) {
  case Intrinsic::fabs:
    return copySign(Has, Format, A, Lane::of(Width, 0));
  case Intrinsic::copysign: {
    Lane Sign = Operands[1];
    applyFastMath(Has, Format, Sign);
    return copySign(Has, Format, A, Sign);
  }
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
    return extreme(In(), Id == Intrinsic::maxnum, /*PrefersNaN=*/false);
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    return extreme(In(), Id == Intrinsic::maximum, /*PrefersNaN=*/true);
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
    return multiplyAdd(In(), Id == Intrinsic::fma);
  case Intrinsic::sqrt:
    if (std::optional<APFloat> Root = squareRoot(APFloat(Format, A.Bits)))
      return In().result(*Root);
    return std::nullopt;
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return toInteger(A, Format, Width, Id == Intrinsic::fptosi_sat,
                     /*Saturates=*/true);
  case Intrinsic::is_fpclass: {
    if (!A.isDefined())
      return passOn(A, 1);
    std::optional<bool> Is = isInClass(
        A, Format, static_cast<FPClassTest>(Operands[1].Bits.getZExtValue()));
    return Is ? Lane::of(1, *Is) : Lane::unknown(1);
  }
  default:
    return std::nullopt;
  }
}

} // namespace passblame::evaluator
