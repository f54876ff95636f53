// What instructions and intrinsics compute from their operands, lane by lane,
// as the Language Reference has it. Nothing here touches memory, and nothing
// calls LLVM's own folding, which is among the code to be judged.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_OPERATIONS_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_VALUES_OPERATIONS_H

#include "pipelines/linked/evaluator/values/Lane.h"
#include "pipelines/linked/evaluator/values/Shape.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Intrinsics.h"

namespace passblame::evaluator {

/// The flags of an instruction.
struct Flags {
  bool NoSignedWrap : 1 = false;
  bool NoUnsignedWrap : 1 = false;
  bool IsExact : 1 = false;
  bool IsDisjoint : 1 = false;
  bool IsNonNegative : 1 = false;
  bool HasSameSign : 1 = false;
  bool IsInBounds : 1 = false;
  bool NoNaNs : 1 = false;
  bool NoInfinities : 1 = false;
  bool NoSignedZeros : 1 = false;
  /// Any fast-math flag that allows another result.
  bool IsApproximate : 1 = false;
  bool MayFlushDenormals : 1 = false;
  bool IsVolatile : 1 = false;
  bool IsAtomic : 1 = false;
  bool IsTail : 1 = false;
  /// For a call: its callee has another calling convention.
  bool HasWrongConvention : 1 = false;
  bool IsAssembly : 1 = false;
  /// For a call: it is direct, and its type is that of its callee.
  bool HasCalleesType : 1 = false;
  /// For an alloca: it has lifetime markers, and is dead until the first.
  bool StartsDead : 1 = false;
  /// For an alloca: it is only loaded and stored, so no pointer outlives it.
  bool IsDirect : 1 = false;
  /// Leaves no padding, so that flags can be hashed as one word.
  unsigned Unused : 12 = 0;
};

/// \name Integers.cpp
/// @{
/// The caller has ruled out a division that has undefined behaviour.
Lane integerBinary(unsigned Opcode, Flags Has, const Lane &A, const Lane &B);
Lane integerCompare(llvm::CmpInst::Predicate Test, Flags Has, const Lane &A,
                    const Lane &B);
/// For trunc, zext and sext.
Lane integerCast(unsigned Opcode, Flags Has, const Lane &A, unsigned Width);
Lane select(const Lane &Condition, const Lane &IfTrue, const Lane &IfFalse);
/// Splits the bits of \p From anew, as bitcast does. \p To has its widths.
void regroup(llvm::ArrayRef<Lane> From, llvm::MutableArrayRef<Lane> To,
             bool IsBigEndian);
/// @}

/// \name IntegerIntrinsics.cpp
/// @{
/// Returns nothing unless \p Id works lane by lane on integers.
std::optional<Lane> integerIntrinsic(llvm::Intrinsic::ID Id,
                                     llvm::ArrayRef<Lane> Operands,
                                     unsigned Width);
/// Returns the result and the overflow bit, if \p Id is *.with.overflow.
std::optional<std::pair<Lane, Lane>> withOverflow(llvm::Intrinsic::ID Id,
                                                  const Lane &A, const Lane &B);
/// @}

/// \name Floats.cpp
/// @{
/// For fneg and the binary operators.
Lane floatArithmetic(unsigned Opcode, Flags Has,
                     const llvm::fltSemantics &Format,
                     llvm::ArrayRef<Lane> Operands);
Lane floatCompare(llvm::CmpInst::Predicate Test, Flags Has,
                  const llvm::fltSemantics &Format, const Lane &A,
                  const Lane &B);
Lane floatCast(unsigned Opcode, Flags Has, const Lane &A, const Field &From,
               const Field &To);
/// Returns nothing unless \p Id works lane by lane on floats.
std::optional<Lane> floatIntrinsic(llvm::Intrinsic::ID Id, Flags Has,
                                   const llvm::fltSemantics &Format,
                                   llvm::ArrayRef<Lane> Operands,
                                   unsigned Width);
/// Applies the fast-math flags of a phi, a select or a call to its \p Result.
void applyFastMath(Flags Has, const llvm::fltSemantics &Format, Lane &Result);
/// Returns whether the defined \p A is in one of the \p Classes, or nothing if
/// that depends on a choice.
std::optional<bool> isInClass(const Lane &A, const llvm::fltSemantics &Format,
                              llvm::FPClassTest Classes);
/// @}

/// Returns nothing unless \p Id is a vector.reduce.*. \p Vector starts with the
/// start value, if there is one.
std::optional<Lane> reduce(llvm::Intrinsic::ID Id, Flags Has,
                           const Field &Element, llvm::ArrayRef<Lane> Vector);

/// Returns nothing unless it knows the intrinsic called \p FullName.
std::optional<Lanes> x86Intrinsic(llvm::StringRef FullName,
                                  llvm::ArrayRef<Lanes> Operands);

} // namespace passblame::evaluator

#endif
