// Reading and writing memory, with all that has to hold for that.

#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

/// Of the evaluated program. Each takes twenty of the evaluator's.
constexpr uint64_t MaxBytesInUse = 16 << 20;

Object *Machine::objectAt(const Lane &Address, uint64_t Size) {
  if (!require(Address, "accesses memory through a poison pointer"))
    return nullptr;
  Object *Of = Objects.find(Address.Object);
  if (Of && Of->Is != Object::Function) {
    if (Of->contains(Address.offset(), Size))
      return Of;
    undefined("accesses memory outside its object", &Address);
    return nullptr;
  }
  constexpr uint64_t FirstPageEnd = 4096;
  const Op *At = Top ? Top->At : nullptr;
  bool MayUseNull =
      At && (Top->Body->MayUseNull || At->Has.IsVolatile ||
             any_of(At->Operands, [](const Operand &Each) {
               return Each.Type->size() && Each.Type->front().MayUseNull;
             }));
  Why.Culprit = Address;
  Why.WantsPointer = true;
  if (Address.Object)
    giveUp(v1::OBSTACLE_UNSUPPORTED);
  else if (Address.isSure() && Address.Bits.ult(FirstPageEnd) && !MayUseNull)
    undefined("accesses memory through a null pointer");
  else
    giveUp(v1::OBSTACLE_UNDEFINED_BEFORE, "accesses memory outside any object");
  return nullptr;
}

/// Returns when the innermost call started whose attributes forbid the access.
std::optional<uint32_t> Machine::forbiddenSince(const Lane &Address,
                                                const Object &Of,
                                                ModRefInfo How) const {
  auto Forbids = [&](ModRefInfo Allowed) { return (Allowed & How) != How; };
  if (Of.Named && Of.Named->IsConstant)
    return isModSet(How) ? std::optional(0U) : std::nullopt;
  std::optional<uint32_t> ByParameter;
  Parameters.any(Address.Basis, [&](const Bases::Entry &Parameter) {
    if (Forbids(Parameter.Access))
      ByParameter = Parameter.Frame;
    return ByParameter.has_value();
  });
  for (size_t N = Frames.size(); N--;) {
    const Frame &Each = Frames[N];
    if (Each.Time <= std::max(Of.Time, ByParameter.value_or(0)))
      break;
    if (Each.IsTailCall && Of.Is == Object::Stack && N &&
        Frames[N - 1].Time <= Of.Time)
      return Each.Time;
    if (!Forbids(Each.ToArguments & Each.ToOthers))
      continue;
    bool IsArgument =
        Parameters.any(Address.Basis, [&](const Bases::Entry &Parameter) {
          return Parameter.Frame == Each.Time;
        });
    ModRefInfo Allowed = IsArgument ? Each.ToArguments : Each.ToOthers;
    if (Address.Basis == Bases::Any && !isStrict())
      Allowed |= Each.ToArguments;
    if (Forbids(Allowed))
      return Each.Time;
  }
  return ByParameter;
}

bool Machine::checkAliasing(const Lane &Address, Object &Of, uint64_t Size,
                            bool IsWrite) {
  Conflict Worst;
  auto Check = [&](const Frame &By, uint64_t Start, uint64_t Length,
                   const AliasTags &Tags) {
    Objects.forEachPage(Of, Address.offset() + static_cast<int64_t>(Start),
                        Length, [&](Page &In, int64_t First, int64_t Count) {
                          Access New{Page::mask(First, Count),
                                     IsWrite,
                                     Address.Basis,
                                     Clock,
                                     By.Time,
                                     Tags};
                          if (Conflict Found = Aliases.check(New, In.Accesses);
                              Found.What && !Worst.IsCertain)
                            Worst = Found;
                        });
  };
  // The tags of a call are those of all that the callee does.
  for (size_t N = Frames.size(); N--;) {
    AliasTags Tags = Frames[N].At->Aliasing;
    const MDNode *Fields = std::exchange(Tags.Fields, nullptr);
    if (N + 1 == Frames.size() || Tags != AliasTags())
      Check(Frames[N], 0, Size, Tags);
    // A pass that splits a copy gives each part the type of its field. So an
    // input has to keep to those types, although the copy itself may alias
    // anything.
    if (Fields && isStrict() && From != Start::Program)
      for (const CopiedField &Each : fieldsOf(*Fields))
        if (Each.Offset < Size)
          Check(Frames[N], Each.Offset, std::min(Each.Size, Size - Each.Offset),
                {.Type = Each.Type});
    if (Frames[N].Time <= Of.Time)
      break;
  }
  if (!Worst.What || (IgnoresDoubtfulAliasing && !Worst.IsCertain))
    return true;
  Why.IsAboutAliasing = true;
  if (isStrict())
    return Worst.IsCertain ? undefined(Worst.What)
                           : giveUp(v1::OBSTACLE_UNDEFINED_BEFORE, Worst.What);
  // A read may be speculated, so it does no harm until its value is used.
  if (!Worst.IsCertain || !Worst.FollowsWrite)
    return true;
  ReadsPoison = !IsWrite;
  return ReadsPoison || undefined(Worst.What);
}

/// Where attributes allow only writes, a call may read what it has written
/// \p Since it started. Any other byte reads as poison.
void Machine::readWriteOnly(const Lane &Address, Object &Of, uint64_t Size,
                            uint32_t Since) {
  uint64_t Written = 0;
  Objects.forEachPage(
      Of, Address.offset(), Size, [&](Page &In, int64_t First, int64_t Count) {
        Written += count_if(ArrayRef(In.WriteTimes).slice(First, Count),
                            [&](uint32_t Time) { return Time >= Since; });
      });
  if (Written == 0)
    ReadsPoison = Of.WasReadWhileWriteOnly = true;
  else if (Written < Size)
    giveUp(v1::OBSTACLE_UNSUPPORTED);
}

/// LICM reads a write-only place before a loop, and may write that back. The
/// Language Reference makes this poison, but no LLVM relies on it.
static void spareWrittenBack(const Object &Of, MutableArrayRef<Cell> Bytes) {
  if (Of.WasReadWhileWriteOnly)
    for (Cell &Byte : Bytes)
      if (Byte.Is == State::Poison)
        Byte.Is = State::Unknown;
}

/// A program may read these, and nothing else that it does not define.
static bool isStream(const Object &Of) {
  return Of.Named && (Of.Named->Name == "stdout" || Of.Named->Name == "stderr");
}

Object *Machine::access(const Lane &Address, uint64_t Size, uint64_t Align,
                        ModRefInfo How) {
  Object *Of = objectAt(Address, Size);
  if (!Of || !charge(Size / 16))
    return nullptr;
  bool IsWrite = isModSet(How);
  ReadsPoison = Of->IsDead;
  // What `dereferenceable` says of memory that is freed later is not settled.
  bool MayBeSpeculated = Of->IsFreed && !IsWrite && !isStrict();
  bool IsMissing = From == Start::Program && Of->Content && !isStream(*Of) &&
                   (Of->Named || !MayReadInput);
  std::optional<uint32_t> Forbidden = forbiddenSince(Address, *Of, How);
  if (MayBeSpeculated || IsMissing)
    giveUp(v1::OBSTACLE_UNSUPPORTED);
  else if (Of->IsFreed || (Of->IsDead && IsWrite))
    undefined("accesses an object whose life has ended");
  else if (Address.Bits.getZExtValue() & (Align - 1))
    undefined("accesses memory at a misaligned address", &Address);
  else if (isStrict() && Of->Is != Object::Input && Align > Of->Align)
    giveUp(v1::OBSTACLE_CHOICE);
  else if (IsWrite && Of->Named && Of->Named->IsConstant)
    undefined("writes to a constant");
  else if (Forbidden && (IsWrite || !mayAccess(Address, *Of, ModRefInfo::Mod)))
    undefined(IsWrite ? "writes memory that its attributes rule out"
                      : "reads memory that its attributes rule out");
  else if (Objects.bytesInUse() + Size > MaxBytesInUse)
    giveUp(v1::OBSTACLE_OUT_OF_FUEL);
  else if (ChecksAliasing && !(Of->Named && Of->Named->IsConstant))
    checkAliasing(Address, *Of, Size, IsWrite);
  if (Forbidden && Now != Halted)
    readWriteOnly(Address, *Of, Size, *Forbidden);
  if (Now == Halted)
    return nullptr;
  Of->use(Address.offset(), Size, Align);
  if (Of->IsShared)
    LastShared = {Address, Size};
  return Of;
}

/// A vector whose elements are not whole bytes lies in memory as one integer.
static Field packedForm(const Shape &Type) {
  return {.Width = Type.size() * Type.front().Width};
}

bool Machine::load(const Lane &Address, const Shape &Type, uint64_t Align,
                   MutableArrayRef<Lane> Into) {
  if (Type.IsPacked && Type.IsAggregate)
    return giveUp(v1::OBSTACLE_UNSUPPORTED);
  if (!Type.StoreSize)
    return true;
  const Object *Of = access(Address, Type.StoreSize, Align, ModRefInfo::Ref);
  if (!Of)
    return false;
  auto Read = [&](const Field &Part) {
    if (ReadsPoison)
      return Lane::poison(Part.Width);
    SmallVector<Cell, 16> Bytes(Part.bytes());
    Objects.read(*Of, Address.offset() + Part.Offset, Bytes);
    if (any_of(Bytes, std::mem_fn(&Cell::isUnread)))
      Outside.read(Bytes, Part,
                   Top->At->Opcode == Instruction::Load ? Top->At->Metadata
                                                        : nullptr);
    Lane Value = decode(Bytes, Part, IsBigEndian);
    return Part.IsPointer && !Value.Object ? toPointer(Value, Part.Width)
                                           : Value;
  };
  if (!Type.IsPacked) {
    llvm::transform(Type.Fields, Into.begin(), Read);
    return true;
  }
  std::ranges::fill(Into, Lane::of(Type.front().Width, 0));
  regroup(Read(packedForm(Type)), Into, IsBigEndian);
  return true;
}

std::optional<uint8_t> Machine::loadCharacter(const Lane &Address,
                                              uint64_t Index) {
  Shape Byte;
  Byte.Fields.push_back({.Width = 8});
  Byte.StoreSize = 1;
  Lane Value;
  if (!charge(1) ||
      !load(advance(Address, static_cast<int64_t>(Index)), Byte, 1, Value) ||
      !require(Value, "reads a string that holds poison"))
    return std::nullopt;
  return Value.Bits.getZExtValue();
}

bool Machine::store(const Lane &Address, const Shape &Type, uint64_t Align,
                    ArrayRef<Lane> Value) {
  if (Type.IsPacked && Type.IsAggregate)
    return giveUp(v1::OBSTACLE_UNSUPPORTED);
  if (!Type.StoreSize)
    return true;
  Object *Of = access(Address, Type.StoreSize, Align, ModRefInfo::Mod);
  if (!Of)
    return false;
  SmallVector<Cell, 16> Bytes(Type.StoreSize, Cell::undef());
  if (Type.IsPacked) {
    Lane Whole = Lane::of(packedForm(Type).Width, 0);
    regroup(Value, Whole, IsBigEndian);
    // A byte cannot say which of its bits are poison.
    encode(Whole.isPoison() ? Lane::unknown(Whole.width()) : Whole, Bytes,
           IsBigEndian);
  } else {
    for (auto [Part, Each] : zip(Type.Fields, Value)) {
      encode(Each, MutableArrayRef(Bytes).slice(Part.Offset, Part.bytes()),
             IsBigEndian);
      if (Part.IsPointer && Each.Object &&
          Parameters.any(Each.Basis, [&](const Bases::Entry &Parameter) {
            return Parameter.IsNotStored && Parameter.Frame > Of->Time;
          }))
        Captures.push_back(advance(Address, Part.Offset));
    }
  }
  spareWrittenBack(*Of, Bytes);
  Objects.write(*Of, Address.offset(), Bytes);
  return true;
}

bool Machine::copy(const Lane &To, const Lane &Source, uint64_t Size) {
  if (!Size)
    return true;
  const Object *Read = access(Source, Size, 1, ModRefInfo::Ref);
  if (!Read)
    return false;
  SmallVector<Cell, 32> Bytes(Size, {.Is = State::Poison});
  if (!ReadsPoison)
    Objects.read(*Read, Source.offset(), Bytes);
  Object *Written = access(To, Size, 1, ModRefInfo::Mod);
  if (Written)
    Objects.write(*Written, To.offset(), Bytes);
  return Written;
}

bool Machine::fill(const Lane &To, const Lane &Byte, uint64_t Size) {
  if (!Size)
    return true;
  Object *Written = access(To, Size, 1, ModRefInfo::Mod);
  if (!Written)
    return false;
  Cell One;
  encode(Byte, One, IsBigEndian);
  Objects.write(*Written, To.offset(), SmallVector<Cell, 32>(Size, One));
  return true;
}

} // namespace passblame::evaluator
