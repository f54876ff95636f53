// The objects of one run, and their bytes. It checks nothing.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_MACHINE_MEMORY_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_MACHINE_MEMORY_H

#include "pipelines/linked/evaluator/code/Snapshot.h"
#include "pipelines/linked/evaluator/inputs/World.h"
#include "pipelines/linked/evaluator/machine/Aliasing.h"

#include <deque>

namespace passblame::evaluator {

/// How a run finds the module's variables.
enum class Start {
  /// At any time: each variable that is not constant is a part of the input.
  AnyTime,
  /// As the first thing that the module does. Its internal variables have their
  /// initial values, and are nobody else's business.
  FirstCall,
  /// As a program, without any input.
  Program,
};

struct Page {
  static constexpr int64_t Size = 16;
  std::array<Cell, Size> Cells;
  /// It has been written since the last Memory::forgetWritten().
  bool IsWritten = false;
  /// When each byte was last written. Zero if this run has not written it.
  std::array<uint32_t, Size> WriteTimes{};

  static uint16_t mask(int64_t First, int64_t Count) {
    return llvm::maskTrailingOnes<uint32_t>(Count) << First;
  }
  llvm::SmallVector<Access, 0> Accesses;
};

struct Object {
  enum Kind : uint8_t { Variable, Function, Input, Stack, Heap };

  bool contains(int64_t Offset, uint64_t Size) const {
    return Begin <= Offset && Offset <= End &&
           Size <= static_cast<uint64_t>(End - Offset);
  }
  /// Notes that the run needs these bytes to exist, with this alignment.
  void use(int64_t Offset, uint64_t Size, uint64_t Align) {
    Used.Begin = std::min(Used.Begin, Offset - Start);
    Used.End = std::max(Used.End, Offset - Start + static_cast<int64_t>(Size));
    Used.Align = std::max(Used.Align, Align);
  }

  ObjectId Id = 0;
  Kind Is = Stack;
  /// As Lane::offset() gives them. Its content is laid out from the start.
  int64_t Start = 0, Begin = 0, End = 0;
  /// Of the start, whatever address LLVM chooses.
  uint64_t Align = 1;
  /// When it was allocated. Zero if it was there before the run.
  uint32_t Time = 0;
  /// It is outside its lifetime markers, or has been freed for good.
  bool IsDead = false, IsFreed = false;
  /// Both runs have this very object. Any other is compared by what it holds.
  bool IsShared = false;
  bool IsZeroed = false;
  /// A read has given poison, because an attribute allows only writes.
  bool WasReadWhileWriteOnly = false;
  const Symbol *Named = nullptr;
  std::optional<uint32_t> Content;
  Extent Used;
  llvm::SmallDenseMap<int64_t, Page *, 2> Pages{0};
};

class Memory {
public:
  Memory(const Snapshot &Module, Side When, Start From, World &Outside,
         const uint32_t &Clock)
      : Module(Module), When(When), From(From), Outside(Outside), Clock(Clock) {
  }

  void reset();
  /// Returns null if there is no such object, on this side.
  Object *find(ObjectId Id);
  /// Returns null if the object does not fit in a range of addresses.
  Object *allocate(Object::Kind Is, uint64_t Size, uint64_t Align,
                   unsigned PointerWidth, uint32_t Time);
  /// Makes the content undefined again.
  void clear(Object &Of);
  void free(Object &Gone, bool MayReuseId = false);

  /// Some of the bytes may be unread.
  void read(const Object &Of, int64_t Offset,
            llvm::MutableArrayRef<Cell> Bytes) const;
  void write(Object &Of, int64_t Offset, llvm::ArrayRef<Cell> Bytes);
  /// Calls \p Visit with each page of a range, and its part of that page.
  void forEachPage(Object &Of, int64_t Offset, uint64_t Size, auto Visit) {
    for (int64_t End = Offset + static_cast<int64_t>(Size); Offset < End;) {
      int64_t First = Offset & (Page::Size - 1);
      int64_t Count = std::min(Page::Size - First, End - Offset);
      Visit(page(Of, Offset - First), First, Count);
      Offset += Count;
    }
  }
  uint64_t bytesInUse() const {
    return (PagesMade - FreePages.size()) * Page::Size;
  }

  /// The pages of shared objects that have been written, each as its object and
  /// its offset, in the order of their first write.
  using Places = std::vector<std::pair<ObjectId, int64_t>>;
  const Places &written() const { return Written; }
  /// Forgets those for which \p IsSeen holds.
  void forgetWritten(llvm::function_ref<bool(ObjectId)> IsSeen);

private:
  Object &add(ObjectId Id, Object::Kind Is);
  Object *addSymbol(ObjectId Id);
  Page &page(Object &Of, int64_t Offset);
  void readInitial(const Object &Of, int64_t Offset,
                   llvm::MutableArrayRef<Cell> Bytes) const;

  const Snapshot &Module;
  const Side When;
  const Start From;
  World &Outside;
  const uint32_t &Clock;

  /// Objects and pages are used again by the next run.
  std::deque<Object> Objects;
  std::deque<Page> Pages;
  size_t ObjectsMade = 0, PagesMade = 0;
  std::vector<Page *> FreePages;
  llvm::DenseMap<ObjectId, Object *> Symbols;
  std::vector<Object *> Inputs, Locals, FreeLocals;
  Places Written;
};

} // namespace passblame::evaluator

#endif
