#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_SHAPE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_SHAPE_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class DataLayout;
class Type;
} // namespace llvm

namespace passblame::evaluator {

/// The type of one lane.
struct Field {
  unsigned Width = 0;
  /// In bytes, from the start of the value in memory.
  unsigned Offset = 0;
  /// Null unless it is a floating-point type.
  const llvm::fltSemantics *Format = nullptr;
  bool IsPointer = false;
  /// It points into an address space other than the default one.
  bool MayUseNull = false;

  unsigned bytes() const { return (Width + 7) / 8; }
};

/// A type, flattened to its lanes. Void, tokens and metadata have none.
struct Shape {
  Shape() = default;
  Shape(llvm::Type *Of, const llvm::DataLayout &Layout);

  unsigned size() const { return Fields.size(); }
  const Field &front() const { return Fields.front(); }

  llvm::SmallVector<Field, 1> Fields;
  uint64_t StoreSize = 0;
  /// The same for types whose lanes are the same.
  uint64_t Hash = 0;
  bool IsSupported = true;
  bool IsAggregate = false;
  /// It has a vector whose elements are not whole bytes.
  bool IsPacked = false;
};

/// Mixes \p Word into \p Hash. Unlike LLVM's hashing, it gives the same result
/// in every process, which seeded inputs depend on.
constexpr uint64_t mix(uint64_t Hash, uint64_t Word) {
  uint64_t Mixed = (Hash ^ Hash >> 29) * 0x9E3779B97F4A7C15 + Word + 1;
  Mixed = (Mixed ^ Mixed >> 32) * 0xD6E8FEB86659FD93;
  return Mixed ^ Mixed >> 32;
}

inline uint64_t mix(uint64_t Hash, const llvm::APInt &Number) {
  for (uint64_t Word :
       llvm::ArrayRef(Number.getRawData(), Number.getNumWords()))
    Hash = mix(Hash, Word);
  return Hash;
}

} // namespace passblame::evaluator

#endif
