#include "pipelines/linked/evaluator/inputs/World.h"

#include "llvm/IR/DataLayout.h"

using namespace llvm;

namespace passblame::evaluator {

World::World(const DataLayout &Layout, Constants Known,
             std::vector<ObjectId> Variables)
    : IsBigEndian(Layout.isBigEndian()),
      PointerWidth(Layout.getPointerSizeInBits()), Known(std::move(Known)),
      Variables(std::move(Variables)) {}

void World::reset(const Input &From) {
  Source = &From;
  Draws.clear();
  DrawsByKey.clear();
  Objects.clear();
  Contents.clear();
  VariableContents.clear();
  Words.clear();
  WordsByPlace.clear();
  LastWord.reset();
}

Input World::fixed() const {
  auto All = std::make_shared<Input::Picks>(Draws.size());
  for (const Draw &Each : Draws)
    All->try_emplace(Each.Key, Each.Picked);
  return {.Seed = Source->Seed, .Fixed = All, .Extents = Source->Extents};
}

static bool asks(const World::Request &Asked, auto Holds) {
  return (Asked.Rules && Holds(*Asked.Rules)) ||
         (Asked.MoreRules && Holds(*Asked.MoreRules));
}

Pick World::pick(uint64_t Key, const Field &Type, const Request &Asked) const {
  if (const Pick *Fixed = Source->find(Key))
    return *Fixed;
  if (Source->IsTame)
    return {.Is = Type.IsPointer ? Pick::Pointer : Pick::Number};
  Random Dice = dice(Key);
  if (Asked.Percent)
    return {.Bits = APInt(1, Dice.percent(*Asked.Percent))};
  const Style &Odds = Source->style();
  // LLVM knowingly lets poison in memory spread, as when it widens a copy.
  if (Asked.Where.Is != Place::Memory && Asked.Seen.ToPointers &&
      Dice.percent(Odds.Poison))
    return {.Is = Pick::Poison};
  if (!Type.IsPointer)
    return {.Bits = pickNumber(Dice, Type, Odds, Known)};
  // Lists have to end.
  if (Dice.percent(Odds.Null + Objects.size() / 2))
    return {};
  Pick Pointer{.Is = Pick::Pointer, .Bits = APInt(64, 0)};
  if (Dice.percent(Odds.Overlap) && Objects.size() + Variables.size()) {
    static constexpr int64_t Offsets[] = {0, 0, 0, 0, 8, -8, 4, 16, 1};
    size_t Other = Dice.below(Objects.size() + Variables.size());
    if (Other >= Objects.size())
      return {Pick::Pointer, APInt(64, 0), Variables[Other - Objects.size()]};
    Pointer.Target = Objects[Other].Key;
    Pointer.Bits = Dice.oneOf(Offsets);
  }
  return Pointer;
}

Lane World::pointTo(uint64_t Key, Pick &Picked, const Field &Type,
                    Visibility Seen) {
  if (Picked.Target && Seen == Visibility()) {
    if (is_contained(Variables, Picked.Target))
      return Lane::pointer(Type.Width, Picked.Target);
    for (auto [N, Other] : enumerate(Objects))
      if (Other.Key == Picked.Target && Other.Seen.ToPointers)
        return Lane::pointer(Type.Width, objectId(Space::Input, N),
                             Other.Start + Picked.Bits.getSExtValue());
  }
  Picked = {.Is = Pick::Pointer};
  ObjectId Id = objectId(Space::Input, Objects.size());
  AddressRange Range(Type.Width);
  if (!isUIntN(Type.Width, Range.base(Id)))
    return Lane::unknown(Type.Width);
  auto Room = static_cast<int64_t>(Range.size());
  InputObject New{Key, addContent({Key, Id}), Seen, 0, {-Room / 32, Room / 4}};
  if (Source->Extents && Source->Extents->contains(Key)) {
    New.Bounds = Source->Extents->at(Key);
    New.Start = static_cast<int64_t>(New.Bounds.Align);
  }
  Objects.push_back(New);
  return Lane::pointer(Type.Width, Id, New.Start);
}

/// Moves \p Bits into the first of the ranges, unless it is in one.
static void fitInto(ArrayRef<ConstantRange> Ranges, APInt &Bits) {
  if (Ranges.empty() || Ranges[0].isEmptySet() ||
      any_of(Ranges, [&](const ConstantRange &R) { return R.contains(Bits); }))
    return;
  const ConstantRange &First = Ranges[0];
  Bits = First.getLower() + Bits.urem(First.getUpper() - First.getLower());
}

Lane World::draw(uint64_t Key, const Field &Type, const Request &Asked) {
  // The two highest keys are reserved by the maps, and the lowest are IDs.
  Key = mix(Key, Type.Width) >> 2 | uint64_t{1} << 62;
  auto [Entry, IsNew] = DrawsByKey.try_emplace(Key, Draws.size());
  if (!IsNew)
    return Draws[Entry->second].Value;

  Pick Picked = pick(Key, Type, Asked);
  if (Picked.Is == Pick::Poison &&
      asks(Asked, std::mem_fn(&ValueRules::IsNoUndef)))
    Picked = {.Is = Type.IsPointer ? Pick::Pointer : Pick::Number};
  if (Type.IsPointer && Picked.Is == Pick::Number &&
      asks(Asked, [](const ValueRules &Rules) {
        return Rules.IsNonNull || Rules.Dereferenceable || Rules.ByValSize;
      }))
    Picked = {.Is = Pick::Pointer};
  bool HoldsAddress =
      Type.IsPointer ||
      (!Type.Format && Type.Width == PointerWidth && Type.Width >= 32);
  if (Picked.Is == Pick::Pointer && !HoldsAddress)
    Picked = {};

  Lane Value = Lane::poison(Type.Width);
  if (Picked.Is == Pick::Pointer) {
    Value = pointTo(Key, Picked, Type, Asked.Seen);
    if (!Type.IsPointer && hasChosenAddress(Value.Object))
      Value.Loose.setAllBits();
  } else if (Picked.Is == Pick::Number) {
    Picked.Bits = Picked.Bits.sextOrTrunc(Type.Width);
    for (const ValueRules *Rules : {Asked.Rules, Asked.MoreRules})
      if (Rules && !Type.IsPointer && !Type.Format)
        fitInto(Rules->Ranges, Picked.Bits);
    Value = Lane::of(Picked.Bits);
  }
  if (Value.isDefined())
    Value.Origin = Draws.size() + 1;
  Draws.push_back({Key, Asked.Where, Type, std::move(Picked), Value});
  return Value;
}

Lanes World::draw(uint64_t Key, const Shape &Type, Request Asked) {
  Lanes Value;
  for (auto [N, Each] : enumerate(Type.Fields)) {
    if (Type.size() > 1)
      Asked.Where.Element = N;
    Value.push_back(draw(mix(Key, N), Each, Asked));
  }
  return Value;
}

uint32_t World::addContent(const Content &New) {
  Contents.push_back(New);
  return Contents.size() - 1;
}

uint32_t World::contentOfVariable(ObjectId Id, bool IsInternal) {
  auto [Entry, IsNew] = VariableContents.try_emplace(Id, Contents.size());
  if (IsNew)
    addContent({.Key = Id, .Owner = Id, .IsInternal = IsInternal});
  return Entry->second;
}

Cell &World::cell(uint32_t Content, int32_t Offset) {
  uint64_t Place = uint64_t{Content} << 32 | static_cast<uint32_t>(Offset >> 3);
  if (!LastWord || LastWord->first != Place) {
    auto [Entry, IsNew] = WordsByPlace.try_emplace(Place, Words.size());
    if (IsNew)
      Words.emplace_back().fill(Cell::unread(0, 0));
    LastWord = *Entry;
  }
  return Words[LastWord->second][Offset & 7];
}

void World::drawBytes(uint32_t Content, int32_t Offset, const Field &Type,
                      const ValueRules *Rules) {
  // LLVM can tell that what such a variable points to has no other pointers.
  Visibility Seen{.ToPointers = !Contents[Content].IsInternal};
  Lane Value = draw(mix(Contents[Content].Key, Offset), Type,
                    {{Place::Memory, Content, Offset}, Rules, nullptr, Seen});
  if (Type.Width % 8) {
    Value.Bits = Value.Bits.zext(Type.bytes() * 8);
    Value.Loose = Value.Loose.zext(Type.bytes() * 8);
  }
  SmallVector<Cell, 16> Bytes(Type.bytes());
  encode(Value, Bytes, IsBigEndian);
  for (const Cell &Byte : Bytes)
    cell(Content, Offset++) = Byte;
}

void World::read(MutableArrayRef<Cell> Bytes, const Field &Type,
                 const ValueRules *Rules) {
  auto OffsetOf = [](const Cell &Byte) {
    return static_cast<int32_t>(Byte.Basis);
  };
  const Cell First = Bytes.front();
  uint32_t Expected = First.Basis;
  bool IsAllNew = all_of(Bytes, [&](const Cell &Byte) {
    return Byte.isUnread() && Byte.Object == First.Object &&
           Byte.Basis == Expected++ &&
           cell(Byte.Object, OffsetOf(Byte)).isUnread();
  });
  if (IsAllNew)
    drawBytes(First.Object, OffsetOf(First), Type, Rules);
  for (Cell &Byte : Bytes) {
    if (!Byte.isUnread())
      continue;
    if (cell(Byte.Object, OffsetOf(Byte)).isUnread())
      drawBytes(Byte.Object, OffsetOf(Byte), {.Width = 8}, nullptr);
    Byte = cell(Byte.Object, OffsetOf(Byte));
  }
}

} // namespace passblame::evaluator
