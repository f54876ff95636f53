#include "pipelines/linked/evaluator/machine/Memory.h"

using namespace llvm;

namespace passblame::evaluator {

void Memory::reset() {
  ObjectsMade = PagesMade = 0;
  FreePages.clear();
  Symbols.clear();
  Inputs.clear();
  Locals.clear();
  FreeLocals.clear();
  Written.clear();
}

Object &Memory::add(ObjectId Id, Object::Kind Is) {
  if (ObjectsMade == Objects.size())
    Objects.emplace_back();
  return Objects[ObjectsMade++] = {.Id = Id, .Is = Is};
}

Object *Memory::addSymbol(ObjectId Id) {
  const Symbol *Named = Module.find(Id, When);
  if (!Named)
    return nullptr;
  Object &New = add(Id, Named->Rules ? Object::Function : Object::Variable);
  New.Named = Named;
  New.Align = Named->Align;
  New.IsShared = !Named->IsInternal || Named->Rules ||
                 (From == Start::AnyTime && !Named->IsConstant);
  if (Named->Rules)
    return &New;
  // A linker may define a symbol anywhere in a larger object.
  auto Room = static_cast<int64_t>(
      AddressRange(Module.layout().getPointerSizeInBits()).size());
  New.Begin = Named->Size ? 0 : -Room / 32;
  New.End = Named->Size ? static_cast<int64_t>(*Named->Size) : Room / 2;
  if (New.End > Room / 2)
    return nullptr;
  bool IsInitial = Named->IsConstant || From == Start::Program || !New.IsShared;
  if (!IsInitial || !Named->Initial)
    New.Content = Outside.contentOfVariable(Id, Named->IsInternal);
  return &New;
}

Object *Memory::find(ObjectId Id) {
  uint32_t Index = indexOf(Id);
  switch (spaceOf(Id)) {
  case Space::Local:
    return Index < Locals.size() ? Locals[Index] : nullptr;
  case Space::Symbol: {
    auto [Entry, IsNew] = Symbols.try_emplace(Id);
    return IsNew ? Entry->second = addSymbol(Id) : Entry->second;
  }
  case Space::Input:
    if (Index >= Outside.objects().size())
      return nullptr;
    while (Inputs.size() <= Index) {
      const InputObject &Given = Outside.objects()[Inputs.size()];
      Object &New = add(objectId(Space::Input, Inputs.size()), Object::Input);
      New.Start = Given.Start;
      New.Begin = Given.Start + Given.Bounds.Begin;
      New.End = Given.Start + Given.Bounds.End;
      New.IsShared = true;
      New.Content = Given.Content;
      Inputs.push_back(&New);
    }
    return Inputs[Index];
  default:
    return nullptr;
  }
}

Object *Memory::allocate(Object::Kind Is, uint64_t Size, uint64_t Align,
                         unsigned PointerWidth, uint32_t Time) {
  AddressRange Range(PointerWidth);
  ObjectId Id = objectId(Space::Local, Locals.size());
  if (Size > Range.size() / 2 || Align > Range.size() / 32 ||
      !isUIntN(PointerWidth, Range.base(Id)))
    return nullptr;
  if (FreeLocals.empty())
    FreeLocals.push_back(Locals.emplace_back(&add(Id, Is)));
  Object &New = *FreeLocals.back();
  FreeLocals.pop_back();
  // It gets no more alignment than it asks for.
  auto Start = static_cast<int64_t>(Align);
  New = {New.Id, Is,  Start, Start, Start + static_cast<int64_t>(Size),
         Align,  Time};
  return &New;
}

void Memory::clear(Object &Of) {
  append_range(FreePages, make_second_range(Of.Pages));
  Of.Pages.clear();
}

void Memory::free(Object &Gone, bool MayReuseId) {
  Gone.IsDead = Gone.IsFreed = true;
  if (!Gone.IsShared)
    clear(Gone);
  if (MayReuseId)
    FreeLocals.push_back(&Gone);
}

static void readImage(const Image &Initial, int64_t Offset,
                      MutableArrayRef<Cell> Bytes, bool IsBigEndian) {
  auto IsBefore = [&](const Image::Part &Part) {
    return static_cast<int64_t>(Part.Offset + Part.Size) <= Offset;
  };
  auto Part = partition_point(Initial.Parts, IsBefore);
  for (Cell &Byte : Bytes) {
    while (Part != Initial.Parts.end() && IsBefore(*Part))
      ++Part;
    auto At = static_cast<uint64_t>(Offset++);
    if (Part == Initial.Parts.end() || At < Part->Offset) {
      Byte = {.Bits =
                  At < Initial.Bytes.size() ? Initial.Bytes[At] : uint8_t{0}};
      continue;
    }
    SmallVector<Cell, 8> Whole(divideCeil(Part->Value.width(), 8));
    encode(Part->Value, Whole, IsBigEndian);
    Byte = Whole[(At - Part->Offset) % Whole.size()];
  }
}

void Memory::readInitial(const Object &Of, int64_t Offset,
                         MutableArrayRef<Cell> Bytes) const {
  if (Of.Content)
    for (Cell &Byte : Bytes)
      Byte = Cell::unread(*Of.Content, Offset++ - Of.Start);
  else if (Of.Named && Of.Named->Initial)
    readImage(*Of.Named->Initial, Offset, Bytes, Module.layout().isBigEndian());
  else
    std::ranges::fill(Bytes, Of.IsZeroed ? Cell() : Cell::undef());
}

Page &Memory::page(Object &Of, int64_t Offset) {
  Page *&Known = Of.Pages[Offset];
  if (Known)
    return *Known;
  if (FreePages.empty()) {
    if (PagesMade == Pages.size())
      Pages.emplace_back();
    FreePages.push_back(&Pages[PagesMade++]);
  }
  Known = FreePages.back();
  FreePages.pop_back();
  Known->IsWritten = false;
  Known->WriteTimes.fill(0);
  Known->Accesses.clear();
  readInitial(Of, Offset, Known->Cells);
  return *Known;
}

void Memory::read(const Object &Of, int64_t Offset,
                  MutableArrayRef<Cell> Bytes) const {
  while (!Bytes.empty()) {
    int64_t First = Offset & (Page::Size - 1);
    MutableArrayRef<Cell> Part = Bytes.take_front(Page::Size - First);
    if (const Page *Known = Of.Pages.lookup(Offset - First))
      std::copy_n(Known->Cells.begin() + First, Part.size(), Part.begin());
    else
      readInitial(Of, Offset, Part);
    Offset += static_cast<int64_t>(Part.size());
    Bytes = Bytes.drop_front(Part.size());
  }
}

void Memory::write(Object &Of, int64_t Offset, ArrayRef<Cell> Bytes) {
  forEachPage(Of, Offset, Bytes.size(),
              [&](Page &To, int64_t First, int64_t Count) {
                std::copy_n(Bytes.begin(), Count, To.Cells.begin() + First);
                std::fill_n(To.WriteTimes.begin() + First, Count, Clock);
                if (Of.IsShared && !std::exchange(To.IsWritten, true))
                  Written.emplace_back(Of.Id, Offset - First);
                Bytes = Bytes.drop_front(Count);
                Offset += Count;
              });
}

void Memory::forgetWritten(function_ref<bool(ObjectId)> IsSeen) {
  std::erase_if(Written, [&](const Places::value_type &Place) {
    if (!IsSeen(Place.first))
      return false;
    page(*find(Place.first), Place.second).IsWritten = false;
    return true;
  });
}

} // namespace passblame::evaluator
