// The instructions that have no effect but their result.

#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

bool Machine::mayDivide(unsigned Opcode, const Lane &Dividend,
                        const Lane &Divisor) {
  if (!require(Divisor, "divides by poison"))
    return false;
  if (Divisor.Bits.isZero())
    return undefined("divides by zero", &Divisor);
  if (Opcode == Instruction::UDiv || Opcode == Instruction::URem ||
      !Divisor.Bits.isAllOnes())
    return true;
  if (!Dividend.isSure())
    return giveUp(v1::OBSTACLE_CHOICE);
  return !Dividend.Bits.isMinSignedValue() ||
         undefined("divides the least integer by -1", &Dividend);
}

static Lane freeze(const Lane &Value, Random Dice) {
  if (Value.isPoison())
    return Lane::any(
        APInt(64, Dice.next()).ashr(Dice.below(64)).sextOrTrunc(Value.width()));
  Lane Frozen = Value;
  Frozen.MayBeUndef = false;
  return Frozen;
}

Lane Machine::computeLane(const Op &O, unsigned N) {
  if (O.Opcode == Instruction::GetElementPtr)
    return offsetPointer(O, N);
  // The condition of a select may be one for all lanes.
  auto In = [&](unsigned Index) -> const Lane & {
    ArrayRef<Lane> All = value(O.Operands[Index]);
    return All[All.size() == 1 ? 0 : N];
  };
  const Field &Source = O.Operands[0].Type->front();
  const Field &Type = O.Result.Type->Fields[N];
  auto Test = static_cast<CmpInst::Predicate>(O.Kind);
  switch (O.Opcode) {
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::URem:
  case Instruction::SRem:
    if (!mayDivide(O.Opcode, In(0), In(1)))
      return Lane::unknown(Type.Width);
    [[fallthrough]];
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    return integerBinary(O.Opcode, O.Has, In(0), In(1));
  case Instruction::FNeg:
    return floatArithmetic(O.Opcode, O.Has, *Type.Format, In(0));
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
  case Instruction::FDiv:
  case Instruction::FRem:
    return floatArithmetic(O.Opcode, O.Has, *Type.Format, {In(0), In(1)});
  case Instruction::ICmp:
    return Source.IsPointer ? comparePointers(O, In(0), In(1))
                            : integerCompare(Test, O.Has, In(0), In(1));
  case Instruction::FCmp:
    return floatCompare(Test, O.Has, *Source.Format, In(0), In(1));
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return integerCast(O.Opcode, O.Has, In(0), Type.Width);
  case Instruction::FPTrunc:
  case Instruction::FPExt:
  case Instruction::FPToUI:
  case Instruction::FPToSI:
  case Instruction::UIToFP:
  case Instruction::SIToFP:
    return floatCast(O.Opcode, O.Has, In(0), Source, Type);
  case Instruction::PtrToInt:
    return toInteger(In(0), Type.Width);
  case Instruction::IntToPtr:
    return toPointer(In(0), Type.Width);
  case Instruction::Freeze:
    return freeze(In(0), Outside.dice(Steps + N));
  case Instruction::Select: {
    Lane Chosen = select(In(0), In(1), In(2));
    if (Type.Format)
      applyFastMath(O.Has, *Type.Format, Chosen);
    return Chosen;
  }
  default:
    return Lane::unknown(Type.Width);
  }
}

/// Returns the lane that \p Index names, or else fills in \p Result.
static std::optional<unsigned> laneAt(const Lane &Index, size_t Count,
                                      MutableArrayRef<Lane> Result,
                                      unsigned Width) {
  if (Index.isSure() && Index.Bits.ult(Count))
    return Index.Bits.getZExtValue();
  Lane Instead = Index.isSure() ? Lane::poison(Width) : Lane::unknown(Width);
  std::ranges::fill(Result, Index.isPoison() ? passOn(Index, Width) : Instead);
  return std::nullopt;
}

/// The instructions that move lanes about.
void Machine::rearrange(const Op &O) {
  MutableArrayRef<Lane> Out = resultOf(O);
  if (Out.empty())
    return;
  ArrayRef<Lane> First = value(O.Operands[0]);
  unsigned Width = O.Result.Type->front().Width;
  switch (O.Opcode) {
  case Instruction::ExtractValue:
    llvm::copy(First.slice(O.Numbers[0], Out.size()), Out.begin());
    break;
  case Instruction::InsertValue:
    llvm::copy(First, Out.begin());
    llvm::copy(value(O.Operands[1]), Out.begin() + O.Numbers[0]);
    break;
  case Instruction::ExtractElement:
    if (auto N = laneAt(scalar(O.Operands[1]), First.size(), Out, Width))
      Out[0] = First[*N];
    break;
  case Instruction::InsertElement:
    llvm::copy(First, Out.begin());
    if (auto N = laneAt(scalar(O.Operands[2]), First.size(), Out, Width))
      Out[*N] = scalar(O.Operands[1]);
    break;
  case Instruction::ShuffleVector:
    for (auto [Slot, N] : zip(Out, O.Numbers))
      Slot = N < 0 ? Lane::poison(Width)
                   : value(O.Operands[N / First.size()])[N % First.size()];
    break;
  default:
    if (O.Result.Type->front().IsPointer) {
      llvm::copy(First, Out.begin());
      break;
    }
    std::ranges::fill(Out, Lane::of(Width, 0));
    regroup(First, Out, IsBigEndian);
  }
}

void Machine::compute(const Op &O) {
  MutableArrayRef<Lane> Out = resultOf(O);
  Steps += Out.size() / 2;
  switch (O.Opcode) {
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
  case Instruction::ShuffleVector:
  case Instruction::BitCast:
    return rearrange(O);
  case Instruction::LandingPad:
    return land(O);
  default:
    if (O.Opcode == Op::Unsupported || O.isTerminator() ||
        O.Opcode == Instruction::VAArg || O.Opcode == Instruction::CatchPad ||
        O.Opcode == Instruction::CleanupPad) {
      giveUp(v1::OBSTACLE_UNSUPPORTED);
      return;
    }
    for (unsigned N = 0; N < Out.size(); ++N)
      Out[N] = computeLane(O, N);
  }
}

} // namespace passblame::evaluator
