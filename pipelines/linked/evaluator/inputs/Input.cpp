#include "pipelines/linked/evaluator/inputs/Input.h"

using namespace llvm;

namespace passblame::evaluator {

const Style &Input::style() const {
  // Tame values come first, as they get furthest into a function.
  static constexpr Style Styles[] = {
      {.Zero = 10, .Null = 3},
      {.Zero = 60, .Constant = 10, .Null = 10},
      {.Zero = 15, .Constant = 50, .Null = 10},
      {.Zero = 10, .Constant = 10, .Boundary = 50, .Any = 20, .Null = 5},
      {.Zero = 25, .Constant = 20, .Null = 5, .Overlap = 50},
      {.Zero = 15, .Constant = 25, .Boundary = 20, .Any = 15, .Null = 25},
      {.Zero = 20, .Constant = 20, .Boundary = 20, .Null = 10, .Poison = 25},
      {.Zero = 5, .Constant = 5, .Boundary = 20, .Any = 60, .Overlap = 10}};
  return Styles[Seed % std::size(Styles)];
}

const Pick *Input::find(uint64_t Key) const {
  for (const auto &[Changed, Value] : reverse(Changes))
    if (Changed == Key)
      return &Value;
  if (!Fixed)
    return nullptr;
  auto Found = Fixed->find(Key);
  return Found == Fixed->end() ? nullptr : &Found->second;
}

Input Input::with(uint64_t Key, Pick Changed) const {
  Input Other = *this;
  Other.Changes.emplace_back(Key, std::move(Changed));
  return Other;
}

static APInt signedNumber(int64_t Value, unsigned Width) {
  return APInt(64, Value, /*isSigned=*/true).sextOrTrunc(Width);
}

static APInt randomBits(Random &Dice, unsigned Width) {
  SmallVector<uint64_t, 2> Words(divideCeil(Width, 64));
  for (uint64_t &Word : Words)
    Word = Dice.next();
  return {Width, Words};
}

static APInt neighbourOf(Random &Dice, const APInt &Value) {
  static constexpr int64_t Steps[] = {0, 0, 0, 1, -1};
  return Value + signedNumber(Dice.oneOf(Steps), Value.getBitWidth());
}

static APInt boundary(Random &Dice, unsigned Width) {
  switch (Dice.below(8)) {
  case 0:
    return APInt::getSignedMaxValue(Width);
  case 1:
    return APInt::getSignedMinValue(Width);
  case 2:
    return APInt::getAllOnes(Width);
  case 3:
    return neighbourOf(Dice, APInt::getSignedMinValue(Width));
  case 4:
    return signedNumber(-1 - static_cast<int64_t>(Dice.below(16)), Width);
  case 5: {
    // The edge of a narrower type.
    unsigned Bit = (8U << Dice.below(4)) - Dice.below(2);
    APInt Edge = APInt::getOneBitSet(Width, std::min(Bit, Width - 1));
    return neighbourOf(Dice, Dice.percent(30) ? -Edge : Edge);
  }
  default:
    return neighbourOf(Dice, APInt::getOneBitSet(Width, Dice.below(Width)));
  }
}

static APInt ownConstant(Random &Dice, unsigned Width, const Constants &Known) {
  APInt Value = Dice.oneOf(Known.Integers).sextOrTrunc(Width);
  if (Dice.percent(15))
    Value.negate();
  if (Dice.percent(15))
    Value += Dice.oneOf(Known.Integers).sextOrTrunc(Width);
  return neighbourOf(Dice, Value);
}

static APFloat floatBoundary(Random &Dice, const fltSemantics &Format) {
  bool IsNegative = Dice.percent(50);
  switch (Dice.below(7)) {
  case 0:
    return APFloat::getInf(Format, IsNegative);
  case 1:
    return APFloat::getQNaN(Format, IsNegative);
  case 2:
    return APFloat::getLargest(Format, IsNegative);
  case 3:
    return APFloat::getSmallest(Format, IsNegative);
  case 4:
    return APFloat::getSmallestNormalized(Format, IsNegative);
  default:
    return APFloat::getZero(Format, IsNegative);
  }
}

static APFloat toFloat(const APInt &Value, const fltSemantics &Format) {
  APFloat Number(Format);
  Number.convertFromAPInt(Value, /*IsSigned=*/true,
                          APFloat::rmNearestTiesToEven);
  return Number;
}

static APInt pickFloat(Random &Dice, const Field &Type, const Style &Odds,
                       const Constants &Known) {
  const fltSemantics &Format = *Type.Format;
  APFloat Number = toFloat(
      signedNumber(static_cast<int64_t>(Dice.below(17)) - 4, 64), Format);
  Number =
      scalbn(Number, -static_cast<int>(Dice.below(3)), APFloat::rmTowardZero);
  if (Dice.percent(Odds.Zero)) {
    Number = APFloat::getZero(Format, Dice.percent(30));
  } else if (!Known.Floats.empty() && Dice.percent(Odds.Constant)) {
    bool LosesInfo = false;
    Number = Dice.oneOf(Known.Floats);
    Number.convert(Format, APFloat::rmNearestTiesToEven, &LosesInfo);
    if (Dice.percent(40))
      Number.next(/*nextDown=*/Dice.percent(50));
  } else if (Dice.percent(Odds.Boundary)) {
    Number = Dice.percent(70) ? floatBoundary(Dice, Format)
                              : toFloat(boundary(Dice, 64), Format);
  } else if (Dice.percent(Odds.Any)) {
    Number = APFloat(Format, randomBits(Dice, Type.Width));
  }
  return (Number.isNaN() ? Number.makeQuiet() : Number).bitcastToAPInt();
}

APInt pickNumber(Random &Dice, const Field &Type, const Style &Odds,
                 const Constants &Known) {
  if (Type.Format)
    return pickFloat(Dice, Type, Odds, Known);
  unsigned Width = Type.Width, Roll = Dice.below(100), Sum = 0;
  auto Hits = [&](unsigned Chance) { return Roll < (Sum += Chance); };
  if (Width == 1)
    return {1, Dice.below(2)};
  if (Hits(Odds.Zero))
    return {Width, 0};
  if (Hits(Odds.Constant) && !Known.Integers.empty())
    return ownConstant(Dice, Width, Known);
  if (Hits(Odds.Boundary))
    return boundary(Dice, Width);
  if (Hits(Odds.Any))
    return randomBits(Dice, Width)
        .ashr(Dice.percent(50) ? Dice.below(Width) : 0);
  // Large enough, now and then, for a loop that is unrolled or vectorised.
  return signedNumber(
      static_cast<int64_t>(1 + Dice.below(Dice.percent(85) ? 4 : 72)), Width);
}

} // namespace passblame::evaluator
