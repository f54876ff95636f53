// Values as they lie in memory.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_CELL_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_CELL_H

#include "pipelines/linked/evaluator/values/Lane.h"
#include "pipelines/linked/evaluator/values/Shape.h"

namespace passblame::evaluator {

/// One byte. Its fields are those of the lane that it is a part of.
struct Cell {
  uint8_t Bits = 0, Loose = 0;
  State Is = State::Defined;
  bool MayBeUndef : 1 = false;
  bool IsNonZero : 1 = false;
  /// Which byte of an address it is.
  uint8_t Part : 3 = 0;
  /// If it is unread, these two name the input's byte instead: its content (see
  /// World), and its offset in that.
  ObjectId Object = 0;
  uint32_t Basis = 0;
  uint32_t Origin = 0;

  static constexpr Cell undef() {
    return {.Bits = Lane::UndefByte, .Loose = 0xFF, .MayBeUndef = true};
  }
  static constexpr Cell unread(uint32_t Content, int64_t Offset) {
    return {.Is = State::Unread,
            .Object = Content,
            .Basis = static_cast<uint32_t>(Offset)};
  }
  bool isUnread() const { return Is == State::Unread; }
};

/// Writes \p Value to \p Bytes, of which there are as many as it needs.
void encode(const Lane &Value, llvm::MutableArrayRef<Cell> Bytes,
            bool IsBigEndian);
/// None of \p Bytes may be unread. A pointer gets no object unless its bytes
/// are those of one address.
Lane decode(llvm::ArrayRef<Cell> Bytes, const Field &Type, bool IsBigEndian);

} // namespace passblame::evaluator

#endif
