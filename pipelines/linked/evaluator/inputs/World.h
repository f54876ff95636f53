#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_INPUTS_WORLD_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_INPUTS_WORLD_H

#include "pipelines/linked/evaluator/inputs/Input.h"
#include "pipelines/linked/evaluator/values/Cell.h"

namespace passblame::evaluator {

/// Says what a draw is for, so that it can be named.
struct Place {
  enum Kind : uint8_t { Argument, Memory, Result, Unwinding, Exception };
  Kind Is = Argument;
  /// The argument's number, the content, or the function that is called.
  uint32_t Owner = 0;
  /// The offset in the content, or which call of that function it is. That is
  /// zero if all calls with the same arguments have the same result.
  int64_t Position = 0;
  /// Which lane of the value, if it has several.
  std::optional<unsigned> Element;
};

struct Draw {
  uint64_t Key = 0;
  Place Where;
  Field Type;
  Pick Picked;
  Lane Value;
};

/// Bytes that are drawn as they are read: those that an object starts with, or
/// those that an unknown function writes.
struct Content {
  uint64_t Key = 0;
  /// The object, or the function that writes.
  ObjectId Owner = 0;
  /// Which call of that function it is, from 1. Zero for an object's own.
  unsigned Call = 0;
  /// Only an internal variable holds the pointers in it.
  bool IsInternal = false;
  /// Where a call writes: to this address, or else to this argument.
  std::optional<Lane> Address;
  unsigned Argument = 0;
};

/// Who else can see an object that the input has.
struct Visibility {
  bool ToCalls = true, OnReturn = true, OnUnwind = true;
  /// Other pointers of the input may point into it.
  bool ToPointers = true;

  bool operator==(const Visibility &) const = default;
};

struct InputObject {
  uint64_t Key = 0;
  uint32_t Content = 0;
  Visibility Seen;
  /// Where the pointer to it points. That decides its alignment.
  int64_t Start = 0;
  Extent Bounds;
};

/// What an input turns out to be, as two runs use it. The first run that reads
/// a value decides its type, and the other gets the same bytes.
class World {
public:
  /// \p Variables are those that the input's pointers may point to.
  World(const llvm::DataLayout &Layout, Constants Known,
        std::vector<ObjectId> Variables);

  /// \p From has to last as long as it is used.
  void reset(const Input &From);
  /// Returns the input with every draw so far fixed.
  Input fixed() const;
  const Input &input() const { return *Source; }

  /// What is known of a value that is to be drawn.
  struct Request {
    Place Where;
    /// The value obeys these, unless they are null.
    const ValueRules *Rules = nullptr, *MoreRules = nullptr;
    /// For a pointer's object.
    Visibility Seen;
    /// For a decision: how likely it is to be true.
    std::optional<unsigned> Percent;
  };
  Lane draw(uint64_t Key, const Field &Type, const Request &Asked);
  Lanes draw(uint64_t Key, const Shape &Type, Request Asked);
  /// For a decision that has no value of its own.
  Random dice(uint64_t Key) const { return Random(mix(Source->Seed, Key)); }

  uint32_t contentOfVariable(ObjectId Id, bool IsInternal);
  uint32_t addContent(const Content &New);
  /// Replaces the unread ones of \p Bytes, which hold a value of \p Type.
  void read(llvm::MutableArrayRef<Cell> Bytes, const Field &Type,
            const ValueRules *Rules);

  llvm::ArrayRef<Draw> draws() const { return Draws; }
  llvm::ArrayRef<InputObject> objects() const { return Objects; }
  const Content &content(uint32_t N) const { return Contents[N]; }

private:
  Pick pick(uint64_t Key, const Field &Type, const Request &Asked) const;
  Lane pointTo(uint64_t Key, Pick &Picked, const Field &Type, Visibility Seen);
  Cell &cell(uint32_t Content, int32_t Offset);
  void drawBytes(uint32_t Content, int32_t Offset, const Field &Type,
                 const ValueRules *Rules);

  const bool IsBigEndian;
  const unsigned PointerWidth;
  const Constants Known;
  const std::vector<ObjectId> Variables;
  const Input *Source = nullptr;

  std::vector<Draw> Draws;
  llvm::DenseMap<uint64_t, uint32_t> DrawsByKey;
  std::vector<InputObject> Objects;
  std::vector<Content> Contents;
  llvm::DenseMap<ObjectId, uint32_t> VariableContents;
  /// The bytes of the contents, eight at a time.
  using Word = std::array<Cell, 8>;
  std::vector<Word> Words;
  llvm::DenseMap<uint64_t, uint32_t> WordsByPlace;
  /// The latest entry of that map, as most reads stay within a word.
  std::optional<std::pair<uint64_t, uint32_t>> LastWord;
};

} // namespace passblame::evaluator

#endif
