// Checks what attributes, metadata and assumptions promise.

#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

bool Machine::requireDefined(const Lane &Value) {
  if (Value.isPoison())
    return undefined("uses poison where `noundef` asks for a defined value",
                     &Value);
  // What follows from an unknown value is unknown too, so a program can go on.
  if (Value.isUnknown())
    return !isStrict() || From == Start::Program || giveUp(v1::OBSTACLE_CHOICE);
  return !isStrict() || !Value.MayBeUndef ||
         undefined("passes on an uninitialised value");
}

bool Machine::requireBytes(const Lane &Address, uint64_t Size) {
  Object *Of = objectAt(Address, Size);
  if (!Of)
    return false;
  Of->use(Address.offset(), Size, 1);
  return !Of->IsFreed || !isStrict() ||
         giveUp(v1::OBSTACLE_UNDEFINED_BEFORE,
                "refers to an object whose life has ended");
}

bool Machine::obey(const Shape &Type, MutableArrayRef<Lane> Value,
                   const ValueRules &Rules, const ValueRules &MoreRules) {
  if (!Type.IsSupported || Rules.IsUnsupported || MoreRules.IsUnsupported)
    return giveUp(v1::OBSTACLE_UNSUPPORTED);
  for (auto [Part, Each] : zip(Type.Fields, Value)) {
    bool WasNull = Each.isNull();
    uint32_t Origin = Each.Origin;
    Rules.apply(Part, Each);
    MoreRules.apply(Part, Each);
    if (Top)
      notePoison(Each);
    if ((Rules.IsNoUndef || MoreRules.IsNoUndef) && !requireDefined(Each)) {
      if (WasNull && Part.IsPointer) {
        Why.Culprit = Lane{.Origin = Origin};
        Why.WantsPointer = true;
      }
      return false;
    }
    if (!Part.IsPointer)
      continue;
    uint64_t Size = std::max(Rules.Dereferenceable, MoreRules.Dereferenceable);
    if (!Each.isNull())
      Size = std::max(
          {Size, Rules.DereferenceableOrNull, MoreRules.DereferenceableOrNull});
    if (Size && !requireBytes(Each, Size))
      return false;
    uint64_t Align = std::max(Rules.Align, MoreRules.Align);
    if (Object *Of = Align > 1 ? Objects.find(Each.Object) : nullptr)
      Of->Used.Align = std::max(Of->Used.Align, Align);
  }
  return true;
}

void Machine::assume(const Op &O) {
  const char *Broken = "assumes something that does not hold";
  const Lane &Condition = scalar(O.Operands[0]);
  if (!require(Condition, Broken) ||
      (Condition.Bits.isZero() && !undefined(Broken)))
    return;
  ArrayRef<Operand> Rest = ArrayRef(O.Operands).drop_front();
  for (size_t N = 0; N < O.Numbers.size(); N += 2) {
    ArrayRef<Operand> Own = Rest.take_front(O.Numbers[N + 1]);
    Rest = Rest.drop_front(Own.size());
    auto IsNumber = [&](const Operand &Each) { return scalar(Each).isSure(); };
    if (O.Numbers[N] == Op::Other || Own.empty() ||
        !all_of(Own.drop_front(), IsNumber)) {
      giveUp(v1::OBSTACLE_UNSUPPORTED);
      return;
    }
    Lanes Value(value(Own[0]));
    uint64_t Number =
        Own.size() > 1 ? scalar(Own[1]).Bits.getLimitedValue() : 0;
    ValueRules Rules;
    Rules.IsNoUndef = true;
    Rules.IsNonNull = O.Numbers[N] == Op::NonNull;
    if (O.Numbers[N] == Op::Dereferenceable)
      Rules.Dereferenceable = Number;
    if (O.Numbers[N] == Op::Aligned && isPowerOf2_64(Number))
      Rules.Align = Number;
    if (Own.size() > 2)
      Value[0].Bits -= scalar(Own[2]).Bits.sextOrTrunc(Value[0].width());
    if (!obey(*Own[0].Type, Value, Rules, ValueRules()))
      return;
  }
}

/// LLVM may drop the stores before a call to the bytes that it initialises. If
/// the callee then reads them, the attribute is at fault and not the pass.
void Machine::forgetInitialized(const Lane &Address,
                                ArrayRef<ConstantRange> Ranges) {
  constexpr int64_t MaxSize = 4096;
  Object *Of = Ranges.empty() || !Address.isSure()
                   ? nullptr
                   : Objects.find(Address.Object);
  for (const ConstantRange &Each : Ranges) {
    int64_t Offset = Address.offset() + Each.getLower().getSExtValue();
    int64_t Size =
        std::min((Each.getUpper() - Each.getLower()).getSExtValue(), MaxSize);
    if (Of && !Of->IsDead && Of->contains(Offset, Size))
      Objects.write(*Of, Offset,
                    SmallVector<Cell, 32>(Size, {.Is = State::Unknown}));
  }
}

/// Whether the pending call gets no alloca of its caller, if it is a tail call.
bool Machine::keepsTailCall() {
  BothRules Rules = Pending.rules();
  if (!Pending.Site->Has.IsTail ||
      isNoModRef(Rules.effects().getModRef(IRMemLocation::ArgMem)))
    return true;
  for (auto [N, Argument] : enumerate(Pending.Arguments)) {
    const Object *Of = Argument.size() == 1 &&
                               Pending.Site->Operands[N].Type->front().IsPointer
                           ? Objects.find(Argument[0].Object)
                           : nullptr;
    if (Of && Of->Is == Object::Stack && Of->Time >= Top->Time && !Of->IsDead &&
        !Rules.byValSize(N) && !isNoModRef(Rules.access(N)))
      return undefined("passes one of its allocas to a tail call");
  }
  return true;
}

/// The pending call may do all that its own attributes allow, so those of the
/// running functions have to allow that too.
bool Machine::keepsEffects() {
  BothRules Rules = Pending.rules();
  for (auto [N, Argument] : enumerate(Pending.Arguments))
    if (isStrict() && From != Start::Program && Argument.size() == 1 &&
        !Rules.has(N, &ValueRules::IsNoCapture) && !Rules.byValSize(N) &&
        Parameters.any(Argument[0].Basis,
                       std::mem_fn(&Bases::Entry::IsNoCapture)))
      return giveUp(v1::OBSTACLE_UNDEFINED_BEFORE);
  MemoryEffects Beyond = Rules.effects().getWithoutLoc(IRMemLocation::ArgMem);
  bool IsKept = all_of(Frames, [&](const Frame &Each) {
    MemoryEffects Allowed = Each.rules().effects();
    return (Allowed | Beyond) == Allowed;
  });
  if (IsKept)
    return true;
  const char *What =
      "makes a call that may access memory which its attributes rule out";
  // LLVM may know better, and a program's author may.
  if (Pending.isKnownToLlvm() || From == Start::Program)
    return giveUp(v1::OBSTACLE_LIBRARY_CALL, What);
  return undefined(What);
}

/// Whether the function that ends leaves no copy of a nocapture parameter.
/// A null pointer gives nothing away.
bool Machine::keepsCaptures() {
  auto IsOwn = [&](const Bases::Entry &Parameter) {
    return Parameter.IsNoCapture && Parameter.Frame == Top->Time;
  };
  bool IsKept = none_of(Result, [&](const Lane &Each) {
    return Each.isDefined() && Each.Object && Parameters.any(Each.Basis, IsOwn);
  });
  for (const Lane &Address : drop_begin(Captures, Top->FirstCapture)) {
    const Object &Of = *Objects.find(Address.Object);
    Cell Byte;
    Objects.read(Of, Address.offset(), Byte);
    if (Of.IsDead || Of.Time >= Top->Time || Byte.Is != State::Defined ||
        !Byte.Object)
      continue;
    IsKept &= !Parameters.any(Byte.Basis, IsOwn);
    // Whether a partial promise is broken depends on what the copy is used for.
    if (isStrict() && IsKept &&
        Parameters.any(Byte.Basis, [&](const Bases::Entry &Parameter) {
          return Parameter.IsNotStored && Parameter.Frame == Top->Time;
        }))
      return giveUp(v1::OBSTACLE_UNDEFINED_BEFORE);
  }
  return IsKept || undefined("captures a pointer that it promises not to");
}

} // namespace passblame::evaluator
