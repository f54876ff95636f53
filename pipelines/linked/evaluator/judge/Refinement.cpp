#include "pipelines/linked/evaluator/judge/Refinement.h"

using namespace llvm;

namespace passblame::evaluator {

bool isPublic(const Object &Of, const World &Outside) {
  if (Of.Is == Object::Input)
    return Outside.objects()[indexOf(Of.Id)].Seen.ToCalls;
  return Of.Is == Object::Variable && !Of.Named->IsInternal;
}

/// A pass may merge, split or replace an object that only the module has. So a
/// pointer to one matches any pointer to the same bytes.
bool Refinement::refinesOwnPointer(const Lane &Old, const Object &Of,
                                   const Lane &New, bool IsFollowed) {
  const Object *Other = After.memory().find(New.Object);
  if (!Other)
    return !New.isNull() || !Of.contains(Old.offset(), 0);
  bool IsSame = Of.Named ? Of.Named == Other->Named
                         : Other->Is == Of.Is &&
                               Other->End - Other->Begin == Of.End - Of.Begin;
  if (IsSame && Old.offset() - Of.Start != New.offset() - Other->Start)
    return false;
  bool IsKnown = (IsSame && Of.Named && Of.Named->IsConstant) ||
                 any_of(Pairs, [&](const Pair &Each) {
                   return Each.Before.Object == Old.Object && !Each.Size;
                 });
  if (IsFollowed && !IsKnown && !Of.IsDead)
    Pairs.push_back({Old, New});
  return true;
}

bool Refinement::refines(const Lane &Old, const Lane &New, bool IsFollowed) {
  const Object *Of =
      Old.isDefined() ? Before.memory().find(Old.Object) : nullptr;
  if (Old.isPoison() || (Of && Of->IsFreed && !Of->IsShared))
    return true;
  if (Old.isUnknown() || New.isUnknown() || Old.width() != New.width()) {
    WasVague = true;
    return true;
  }
  if (New.isPoison())
    return false;
  if (Of && !Of->IsShared)
    return refinesOwnPointer(Old, *Of, New, IsFollowed);
  if (!Of)
    return (Old.Bits ^ New.Bits).isSubsetOf(Old.Loose) &&
           !(Old.IsNonZero && New.Bits.isZero());
  if (IsFollowed)
    Reached.try_emplace(Old.Object, Old.Basis);
  // A pass may merge two functions or constants that are alike.
  if (const Object *Other = After.memory().find(New.Object);
      Other && Other->Named && Other->Id != Of->Id && Of->Named &&
      Of->Named->MayBeMerged && (Of->Named->Rules || Of->Named->IsConstant)) {
    WasVague = true;
    return true;
  }
  return Old.Bits == New.Bits;
}

Lane Refinement::read(Machine &In, const Lane &Address, const Field &Type) {
  const Object &Of = *In.memory().find(Address.Object);
  if (!Of.contains(Address.offset(), Type.bytes()))
    return Lane::unknown(Type.Width);
  SmallVector<Cell, 16> Bytes(Type.bytes());
  In.memory().read(Of, Address.offset(), Bytes);
  Outside.read(Bytes, Type, nullptr);
  return decode(Bytes, Type, Layout.isBigEndian());
}

/// Widens the byte that differs to the value that it was stored as a part of.
Mismatch Refinement::describe(const Lane &Old, const Lane &New) {
  auto PartAt = [](Machine &In, const Lane &Address, int64_t Offset) {
    const Object &Of = *In.memory().find(Address.Object);
    Cell Byte = Cell::unread(0, 0);
    if (Of.contains(Address.offset() + Offset, 1))
      In.memory().read(Of, Address.offset() + Offset, Byte);
    return Byte.isUnread() ? -1 : Byte.Part;
  };
  auto Widest = [&](Machine &In, const Lane &Address) {
    return PartAt(In, Address, 0) > 0 || PartAt(In, Address, 1) > 0;
  };
  bool IsOldWritten = Widest(Before, Old) || !Widest(After, New);
  auto Part = [&](int64_t Offset) {
    return IsOldWritten ? PartAt(Before, Old, Offset)
                        : PartAt(After, New, Offset);
  };
  int64_t Step = Layout.isBigEndian() ? -1 : 1, Begin = 0, Last = 0;
  while (Part(Begin - 1) >= 0 && Part(Begin - 1) + Step == Part(Begin))
    --Begin;
  while (Part(Last + 1) >= 0 && Part(Last + 1) - Step == Part(Last))
    ++Last;
  Field Type{.Width = static_cast<unsigned>(Last + 1 - Begin) * 8};
  Lane Address = Machine::advance(Old, Begin);
  return {.Is = v1::DIFFERENCE_MEMORY,
          .Address = Address,
          .Type = Type,
          .Before = read(Before, Address, Type),
          .After = read(After, Machine::advance(New, Begin), Type)};
}

std::optional<Mismatch> Refinement::compareBytes(const Lane &Old,
                                                 const Lane &New, int64_t Begin,
                                                 int64_t End) {
  const Object &Of = *Before.memory().find(Old.Object);
  const Object &Other = *After.memory().find(New.Object);
  Begin =
      std::max({Begin, Of.Begin - Old.offset(), Other.Begin - New.offset()});
  End = std::min({End, Of.End - Old.offset(), Other.End - New.offset()});
  if (Begin >= End || Other.IsFreed)
    return std::nullopt;
  SmallVector<Cell, Page::Size> Olds(End - Begin), News(End - Begin);
  Before.memory().read(Of, Old.offset() + Begin, Olds);
  After.memory().read(Other, New.offset() + Begin, News);
  Before.Steps += Olds.size() / 8;

  const Field Byte{.Width = 8},
      Pointer{.Width = Old.width(), .IsPointer = true};
  for (int64_t N = 0; N < End - Begin; ++N) {
    Cell A = Olds[N], B = News[N];
    if (A.Is == B.Is && A.Bits == B.Bits && A.Object == B.Object &&
        (A.isUnread() ? A.Basis == B.Basis
                      : !A.Object && A.Is != State::Unknown))
      continue;
    Outside.read(A, Byte, nullptr);
    Outside.read(B, Byte, nullptr);
    Lane At = Machine::advance(Old, Begin + N),
         OtherAt = Machine::advance(New, Begin + N);
    bool StartsAddress =
        A.Object && A.Part == (Layout.isBigEndian() ? Pointer.bytes() - 1 : 0);
    bool Refines =
        StartsAddress
            ? refines(read(Before, At, Pointer), read(After, OtherAt, Pointer),
                      FollowsMemory)
            : refines(decode(A, Byte, false), decode(B, Byte, false), false);
    if (!Refines)
      return describe(At, OtherAt);
  }
  return std::nullopt;
}

std::optional<Mismatch> Refinement::compareContents(const Pair &Both) {
  const Object *Of = Before.memory().find(Both.Before.Object);
  if (!Of || Of->IsDead || !After.memory().find(Both.After.Object))
    return std::nullopt;
  // Of bytes that were there from the start, the first few stand for all.
  constexpr int64_t Few = 256;
  if (Both.Size || Of->Named || Of->IsZeroed)
    if (auto Found =
            compareBytes(Both.Before, Both.After, 0,
                         static_cast<int64_t>(Both.Size.value_or(Few))))
      return Found;
  if (Both.Size)
    return std::nullopt;
  for (int64_t Offset : make_first_range(Of->Pages)) {
    int64_t Begin = Offset - Both.Before.offset();
    if (auto Found =
            compareBytes(Both.Before, Both.After, Begin, Begin + Page::Size))
      return Found;
  }
  return std::nullopt;
}

std::optional<Mismatch>
Refinement::compareMemory(function_ref<bool(const Object &)> IsSeen) {
  unsigned Width = Layout.getPointerSizeInBits();
  auto IsCompared = [&](ObjectId Id) {
    const Object *Of = Before.memory().find(Id),
                 *Other = After.memory().find(Id);
    return Of && Other && Of->IsShared && Other->IsShared && !Of->IsFreed &&
           (Reached.contains(Id) || IsSeen(*Of));
  };
  // Each round may find pointers to more memory.
  for (size_t Done = 0, Known = SIZE_MAX;
       Known != Reached.size() || Done < Pairs.size();) {
    for (; Done < Pairs.size(); ++Done)
      if (auto Found = compareContents(Pair(Pairs[Done])))
        return Found;
    Known = Reached.size();
    for (Machine *Writer : {&Before, &After})
      for (auto [Id, Offset] : Writer->memory().written()) {
        if (!IsCompared(Id))
          continue;
        Lane Address = Lane::pointer(Width, Id, Offset);
        Address.Basis = Reached.lookup(Id);
        if (auto Found = compareBytes(Address, Address, 0, Page::Size))
          return Found;
      }
  }
  Before.memory().forgetWritten(IsCompared);
  After.memory().forgetWritten(IsCompared);
  return std::nullopt;
}

std::optional<Mismatch> Refinement::compareVolatiles() {
  auto IsAlike = [&](const VolatileAccess &Old, const VolatileAccess &New) {
    return Old.Size == New.Size && Old.Stored.empty() == New.Stored.empty() &&
           refines(Old.Address, New.Address, false) &&
           (Old.Stored.size() != 1 || New.Stored.size() != 1 ||
            refines(Old.Stored[0], New.Stored[0], false));
  };
  auto IsVague = [](const VolatileAccess &Each) { return !Each.Size; };
  bool AreAlike =
      any_of(Before.Volatiles, IsVague) || any_of(After.Volatiles, IsVague)
          ? Before.Volatiles.empty() == After.Volatiles.empty()
          : std::ranges::equal(Before.Volatiles, After.Volatiles, IsAlike);
  Before.Volatiles.clear();
  After.Volatiles.clear();
  if (AreAlike)
    return std::nullopt;
  return Mismatch{.Is = v1::DIFFERENCE_ACTION, .IsVolatile = true};
}

std::optional<Mismatch> Refinement::atCall() {
  Pairs.clear();
  Reached.clear();
  const Call &Old = Before.call(), &New = After.call();
  BothRules Rules = Old.rules();
  bool ReadsArguments =
      isRefSet(Rules.effects().getModRef(IRMemLocation::ArgMem));
  FollowsMemory = isRefSet(Rules.effects().getModRef(IRMemLocation::Other));
  for (auto [N, Given, Other] : enumerate(Old.Arguments, New.Arguments)) {
    if (std::optional<uint64_t> Size = Rules.byValSize(N)) {
      Pairs.push_back({Given[0], Other[0], Size});
      continue;
    }
    ArrayRef<Field> Types = Old.Site->Operands[N].Type->Fields;
    for (unsigned K = 0; K < std::min(Given.size(), Other.size()); ++K)
      if (!refines(Given[K], Other[K],
                   Types[K].IsPointer && ReadsArguments &&
                       isRefSet(Rules.access(N))))
        return Mismatch{v1::DIFFERENCE_ARGUMENT,
                        static_cast<unsigned>(N),
                        K,
                        std::nullopt,
                        Types[K],
                        Given[K],
                        Other[K]};
  }
  if (auto Found = compareVolatiles())
    return Found;
  return compareMemory(
      [&](const Object &Of) { return FollowsMemory && isPublic(Of, Outside); });
}

std::optional<Mismatch> Refinement::atEnd(const Shape &Type) {
  Pairs.clear();
  Reached.clear();
  FollowsMemory = true;
  bool Returns = Before.status() == Machine::Returned;
  for (unsigned N = 0; Returns && N < Type.size(); ++N)
    if (!refines(Before.result()[N], After.result()[N], true))
      return Mismatch{v1::DIFFERENCE_RESULT,
                      0,
                      N,
                      std::nullopt,
                      Type.Fields[N],
                      Before.result()[N],
                      After.result()[N]};
  if (auto Found = compareVolatiles())
    return Found;
  return compareMemory([&](const Object &Of) {
    if (Of.Is != Object::Input)
      return true;
    const Visibility &Seen = Outside.objects()[indexOf(Of.Id)].Seen;
    return Returns ? Seen.OnReturn : Seen.OnUnwind;
  });
}

} // namespace passblame::evaluator
