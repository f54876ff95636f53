// The instructions and intrinsics that allocate, read or write memory.

#include "pipelines/linked/evaluator/machine/Machine.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace passblame::evaluator {

void Machine::allocate(const Op &O) {
  const Lane &Count = scalar(O.Operands[0]);
  if (!require(Count, "allocates a poison number of elements"))
    return;
  uint64_t Size =
      SaturatingMultiply<uint64_t>(Count.Bits.getLimitedValue(), O.Numbers[0]);
  unsigned Width = O.Result.Type->front().Width;
  Object *New = Objects.allocate(Object::Stack, Size, O.Align, Width, Clock);
  if (!New) {
    Why.Culprit = Count;
    giveUp(v1::OBSTACLE_OUT_OF_FUEL);
    return;
  }
  New->IsDead = O.Has.StartsDead;
  Allocas.emplace_back(New, O.Has.IsDirect);
  resultOf(O)[0] = Lane::pointer(Width, New->Id, New->Start);
}

void Machine::loadOrStore(const Op &O) {
  bool IsLoad = O.Opcode == Instruction::Load;
  const Operand &Moved = IsLoad ? O.Result : O.Operands[0];
  const Lane &Address = scalar(O.Operands.back());
  if (IsLoad ? !load(Address, *Moved.Type, O.Align, resultOf(O))
             : !store(Address, *Moved.Type, O.Align, value(Moved)))
    return;
  // The evaluator aligns each variable more than the linker has to.
  if (O.Operands.back().IsConstant && Moved.Type->StoreSize &&
      O.Align > Objects.find(Address.Object)->Align) {
    undefined("accesses a variable that may be misaligned");
    return;
  }
  if (O.Metadata)
    obey(*Moved.Type, resultOf(O), *O.Metadata, ValueRules());
  if (O.Has.IsVolatile)
    noteVolatile({Address, O.Has.IsAtomic ? 0 : Moved.Type->StoreSize,
                  IsLoad ? Lanes() : Lanes(value(Moved))});
}

/// Passes split and retype the volatile accesses to a local.
void Machine::noteVolatile(const VolatileAccess &Made) {
  if (Top->At->Has.IsVolatile && spaceOf(Made.Address.Object) != Space::Local &&
      From != Start::Program)
    Volatiles.push_back(Made);
}

static Lane update(AtomicRMWInst::BinOp Operation, const Field &Type,
                   const Lane &Old, const Lane &Given) {
  auto Binary = [&](unsigned Opcode) {
    return integerBinary(Opcode, {}, Old, Given);
  };
  auto Extreme = [&](Intrinsic::ID Id) {
    return *integerIntrinsic(Id, {Old, Given}, Type.Width);
  };
  switch (Operation) {
  case AtomicRMWInst::Xchg:
    return Given;
  case AtomicRMWInst::Add:
    return Binary(Instruction::Add);
  case AtomicRMWInst::Sub:
    return Binary(Instruction::Sub);
  case AtomicRMWInst::And:
    return Binary(Instruction::And);
  case AtomicRMWInst::Or:
    return Binary(Instruction::Or);
  case AtomicRMWInst::Xor:
    return Binary(Instruction::Xor);
  case AtomicRMWInst::Nand:
    return integerBinary(Instruction::Xor, {}, Binary(Instruction::And),
                         Lane::of(APInt::getAllOnes(Type.Width)));
  case AtomicRMWInst::Max:
    return Extreme(Intrinsic::smax);
  case AtomicRMWInst::Min:
    return Extreme(Intrinsic::smin);
  case AtomicRMWInst::UMax:
    return Extreme(Intrinsic::umax);
  case AtomicRMWInst::UMin:
    return Extreme(Intrinsic::umin);
  case AtomicRMWInst::FAdd:
    return floatArithmetic(Instruction::FAdd, {}, *Type.Format, {Old, Given});
  case AtomicRMWInst::FSub:
    return floatArithmetic(Instruction::FSub, {}, *Type.Format, {Old, Given});
  default:
    return Lane::unknown(Type.Width);
  }
}

/// There is only one thread, so an atomic operation is a load and a store.
void Machine::exchange(const Op &O) {
  const Lane &Address = scalar(O.Operands[0]);
  const Shape &Type = *O.Operands[1].Type;
  MutableArrayRef<Lane> Out = resultOf(O);
  if (!load(Address, Type, O.Align, Out.take_front(Type.size())))
    return;
  Lanes New;
  if (O.Opcode == Instruction::AtomicRMW) {
    for (auto [Part, Old, Given] : zip(Type.Fields, Out, value(O.Operands[1])))
      New.push_back(
          update(static_cast<AtomicRMWInst::BinOp>(O.Kind), Part, Old, Given));
  } else {
    Out[1] =
        integerCompare(CmpInst::ICMP_EQ, {}, Out[0], scalar(O.Operands[1]));
    New.push_back(select(Out[1], scalar(O.Operands[2]), Out[0]));
  }
  store(Address, Type, O.Align, New);
  noteVolatile({Address});
}

/// Runs the pending call as memcpy, memmove or memset.
bool Machine::transfer(Intrinsic::ID Id) {
  const Lane &To = Pending.Arguments[0][0], &Source = Pending.Arguments[1][0];
  std::optional<uint64_t> Size = number(2);
  if (!Size || (*Size && !keepsTailCall()))
    return false;
  if (*Size)
    noteVolatile({To});
  if (*Size && Id != Intrinsic::memset)
    noteVolatile({Source});
  if (Id == Intrinsic::memset)
    return fill(To,
                Source.width() == 8
                    ? Source
                    : integerCast(Instruction::Trunc, {}, Source, 8),
                *Size);
  if (Id == Intrinsic::memcpy && To.isSure() && Source.isSure() && To.Object &&
      To.Object == Source.Object && To.offset() != Source.offset() &&
      (To.Bits - Source.Bits.sextOrTrunc(To.width())).abs().ult(*Size))
    return undefined("copies between overlapping memory");
  return copy(To, Source, *Size);
}

void Machine::markLifetime(bool Starts) {
  const Lane &Address = Pending.Arguments.back()[0];
  if (Address.isPoison())
    return;
  Object *Of = Address.isSure() ? Objects.find(Address.Object) : nullptr;
  if (!Of || Of->Is != Object::Stack || Of->IsFreed ||
      Address.offset() != Of->Start) {
    giveUp(v1::OBSTACLE_UNSUPPORTED);
    return;
  }
  Of->IsDead = !Starts;
  Objects.clear(*Of);
}

/// LLVM 22 has the alignment in an attribute, where earlier versions have an
/// operand after the address.
void Machine::maskedAccess(const Op &O) {
  bool IsLoad =
      O.Kind == Intrinsic::masked_load || O.Kind == Intrinsic::masked_gather;
  bool IsContiguous =
      O.Kind == Intrinsic::masked_load || O.Kind == Intrinsic::masked_store;
  unsigned First = IsLoad ? 0 : 1;
  ArrayRef<Lane> Addresses = value(O.Operands[First]);
  ArrayRef<Lane> Mask = value(O.Operands[O.Operands.size() - (IsLoad ? 2 : 1)]);
  const Operand &Data = IsLoad ? O.Operands.back() : O.Operands.front();
  uint64_t Align = O.Operands.size() == 4
                       ? scalar(O.Operands[First + 1]).Bits.getZExtValue()
                       : O.Site->parameter(First).Align;
  if (Data.Type->IsPacked || !all_of(Mask, std::mem_fn(&Lane::isSure))) {
    giveUp(v1::OBSTACLE_UNSUPPORTED);
    return;
  }
  Shape Element;
  Element.Fields.push_back(Data.Type->front());
  Element.StoreSize = Element.front().bytes();

  Lanes Value(value(Data));
  for (unsigned N = 0; N < Value.size(); ++N) {
    if (Mask[N].isNull())
      continue;
    unsigned Offset = IsContiguous ? Data.Type->Fields[N].Offset : 0;
    Lane Address = advance(Addresses[IsContiguous ? 0 : N], Offset);
    uint64_t Own = MinAlign(std::max<uint64_t>(Align, 1), Offset);
    if (IsLoad ? !load(Address, Element, Own, Value[N])
               : !store(Address, Element, Own, Value[N]))
      return;
  }
  returnFromCall(IsLoad ? Value : Lanes());
}

} // namespace passblame::evaluator
