// An input decides everything that a function gets from outside: its arguments,
// the memory that it finds, and what unknown functions do. Each such value is a
// draw. It has a key that stays the same from one version of the function to
// the next, and is made from the seed and that key unless the input fixes it.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_INPUTS_INPUT_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_INPUTS_INPUT_H

#include "pipelines/linked/evaluator/code/Rules.h"

#include "llvm/ADT/DenseMap.h"

#include <memory>

namespace passblame::evaluator {

/// Small and fast, as each draw has one of its own.
class Random {
public:
  explicit Random(uint64_t Seed) : State(Seed) {}

  uint64_t next() { return State = mix(State, 0); }
  uint64_t below(uint64_t Limit) { return next() % Limit; }
  bool percent(unsigned Chance) { return below(100) < Chance; }
  template <typename Range> const auto &oneOf(const Range &All) {
    return All[below(std::size(All))];
  }

private:
  uint64_t State;
};

/// The value of a draw.
struct Pick {
  enum Kind : uint8_t { Number, Pointer, Poison };
  Kind Is = Number;
  /// Or a pointer's offset. It is sign-extended or truncated to fit.
  llvm::APInt Bits{1, 0};
  /// The key of a pointer's object, which is that of the draw that made it, or
  /// the ID of a variable. Zero asks for a new object.
  uint64_t Target = 0;
};

/// How likely each sort of value is, in percent. The rest are small numbers.
struct Style {
  unsigned Zero = 0, Constant = 0, Boundary = 0, Any = 0;
  unsigned Null = 0, Overlap = 0, Poison = 0;
};

/// The part of an object that exists, from where the pointer to it points.
struct Extent {
  int64_t Begin = 0, End = 0;
  uint64_t Align = 1;

  bool covers(const Extent &Other) const {
    return Begin <= Other.Begin && Other.End <= End && Other.Align <= Align;
  }
};

struct Input {
  using Picks = llvm::DenseMap<uint64_t, Pick>;

  const Style &style() const;
  /// Returns null if the draw is left to the seed.
  const Pick *find(uint64_t Key) const;
  Input with(uint64_t Key, Pick Changed) const;

  uint64_t Seed = 0;
  /// In place of the seed: each number is zero, and each pointer is new.
  bool IsTame = false;
  /// Many inputs share these, and each changes a few.
  std::shared_ptr<const Picks> Fixed;
  llvm::SmallVector<std::pair<uint64_t, Pick>, 2> Changes;
  /// By the object's key. Any other object is large and well aligned.
  std::shared_ptr<const llvm::DenseMap<uint64_t, Extent>> Extents;
};

/// The numbers in a function's own code.
struct Constants {
  std::vector<llvm::APInt> Integers;
  std::vector<llvm::APFloat> Floats;
};

/// Picks an integer, or the bits of a float.
llvm::APInt pickNumber(Random &Dice, const Field &Type, const Style &Odds,
                       const Constants &Known);

} // namespace passblame::evaluator

#endif
