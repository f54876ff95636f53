// The evaluator's values. A value is a list of lanes: one for a scalar, and one
// for each element of a vector or an aggregate.
//
// Where LLVM leaves a choice, a lane holds the result of one valid choice, and
// marks the bits that another choice could change. The code after a pass has to
// be right for every choice, so its bits are taken as they are. The code before
// it is excused by any choice, so only its unmarked bits count.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_LANE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_LANE_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace passblame::evaluator {

/// Names an object in memory. Zero is no object.
using ObjectId = uint32_t;

/// The two runs of a trial share the IDs of symbols and of the input's objects.
/// Each run numbers its local objects, on the stack and the heap, by itself.
enum class Space : uint32_t { None, Symbol, Input, Local };

constexpr ObjectId objectId(Space In, uint32_t Index) {
  return (Index + 1) << 2 | static_cast<uint32_t>(In);
}
constexpr Space spaceOf(ObjectId Id) { return static_cast<Space>(Id & 3); }
constexpr uint32_t indexOf(ObjectId Id) { return (Id >> 2) - 1; }

/// The address of an input's object is a part of the input. All other addresses
/// are LLVM's to choose.
constexpr bool hasChosenAddress(ObjectId Id) {
  return Id != 0 && spaceOf(Id) != Space::Input;
}

/// Each object has a range of addresses to itself, and starts well inside it.
struct AddressRange {
  explicit constexpr AddressRange(unsigned PointerWidth)
      : Shift(PointerWidth == 64 ? 32 : 18) {}

  constexpr uint64_t base(ObjectId Id) const {
    return (uint64_t{Id} << Shift) + (size() >> 4);
  }
  constexpr uint64_t owner(uint64_t Address) const { return Address >> Shift; }
  constexpr uint64_t size() const { return uint64_t{1} << Shift; }

  unsigned Shift;
};

enum class State : uint8_t {
  Defined,
  Poison,
  /// It may be anything, even poison. Nothing follows from its bits.
  Unknown,
  /// In memory only: a byte of the input that has not been chosen yet.
  Unread,
};

struct Lane {
  llvm::APInt Bits{1, 0};
  /// The bits that depend on a choice.
  llvm::APInt Loose{1, 0};
  /// The object that a pointer is based on. An integer has one too, for as long
  /// as it is that object's address plus a sure offset.
  ObjectId Object = 0;
  /// The parameter that a pointer is based on. See Bases.
  uint32_t Basis = 0;
  /// From 1. If it is defined, a draw of the input that it was computed from.
  /// If it is poison, the instruction that made it so.
  uint32_t Origin = 0;
  State Is = State::Defined;
  /// The choice is that of an undef which no freeze has settled.
  bool MayBeUndef = false;
  /// No choice makes it zero, as with the result of memcmp.
  bool IsNonZero = false;

  static Lane of(llvm::APInt Bits) {
    unsigned Width = Bits.getBitWidth();
    return {std::move(Bits), llvm::APInt(Width, 0)};
  }
  static Lane of(unsigned Width, uint64_t Bits) {
    return of(llvm::APInt(64, Bits).zextOrTrunc(Width));
  }
  static Lane with(State Is, unsigned Width) {
    Lane New = of(llvm::APInt(Width, 0));
    New.Is = Is;
    return New;
  }
  static Lane poison(unsigned Width) { return with(State::Poison, Width); }
  static Lane unknown(unsigned Width) { return with(State::Unknown, Width); }
  /// \p Bits is one of many values that LLVM may choose.
  static Lane any(llvm::APInt Bits) {
    Lane New = of(std::move(Bits));
    New.Loose.setAllBits();
    return New;
  }
  /// The choice for each undefined byte, which is unlikely to be right by luck.
  static constexpr uint8_t UndefByte = 0xA5;
  static Lane undef(unsigned Width) {
    llvm::APInt Byte(8, UndefByte);
    Lane New = any(llvm::APInt::getSplat(Width + 8, Byte).trunc(Width));
    New.MayBeUndef = true;
    return New;
  }
  static Lane pointer(unsigned Width, ObjectId To, int64_t Offset = 0) {
    Lane New = of(Width, AddressRange(Width).base(To) + Offset);
    New.Object = To;
    return New;
  }

  unsigned width() const { return Bits.getBitWidth(); }
  bool isDefined() const { return Is == State::Defined; }
  bool isPoison() const { return Is == State::Poison; }
  bool isUnknown() const { return Is == State::Unknown; }
  /// Whether it has the same value under every choice.
  bool isSure() const { return isDefined() && Loose.isZero(); }
  bool isNull() const { return isSure() && Bits.isZero(); }
  /// For a pointer: how far it is from the base of its object's range.
  int64_t offset() const {
    uint64_t Base = AddressRange(width()).base(Object);
    return llvm::SignExtend64(Bits.getZExtValue() - Base, width());
  }
};

using Lanes = llvm::SmallVector<Lane, 1>;

/// Returns the result of an operation on \p Operand, which is not defined.
inline Lane passOn(const Lane &Operand, unsigned Width) {
  Lane Result = Lane::with(Operand.Is, Width);
  Result.Origin = Operand.Origin;
  return Result;
}

/// Of two operands that are not both defined, the one that decides the result.
inline const Lane &lessDefined(const Lane &A, const Lane &B) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): as std::min does.
  return A.isPoison() || (A.isUnknown() && !B.isPoison()) ? A : B;
}

/// Records that the defined \p Result was computed from \p Operand.
inline void derive(Lane &Result, const Lane &Operand) {
  if (!Result.isDefined())
    return;
  if (!Result.Origin)
    Result.Origin = Operand.Origin;
  Result.MayBeUndef |= Operand.MayBeUndef && !Result.Loose.isZero();
}

} // namespace passblame::evaluator

#endif
