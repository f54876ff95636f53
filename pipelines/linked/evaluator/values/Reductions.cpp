#include "pipelines/linked/evaluator/values/Operations.h"

using namespace llvm;

namespace passblame::evaluator {

static std::optional<Lane> combine(Intrinsic::ID Id, Flags Has,
                                   const Field &Element, const Lane &A,
                                   const Lane &B) {
  auto OnIntegers = [&](Intrinsic::ID Step) {
    return integerIntrinsic(Step, {A, B}, Element.Width);
  };
  auto OnFloats = [&](Intrinsic::ID Step) {
    return floatIntrinsic(Step, Has, *Element.Format, {A, B}, Element.Width);
  };
  switch (Id) {
  case Intrinsic::vector_reduce_add:
    return integerBinary(Instruction::Add, {}, A, B);
  case Intrinsic::vector_reduce_mul:
    return integerBinary(Instruction::Mul, {}, A, B);
  case Intrinsic::vector_reduce_and:
    return integerBinary(Instruction::And, {}, A, B);
  case Intrinsic::vector_reduce_or:
    return integerBinary(Instruction::Or, {}, A, B);
  case Intrinsic::vector_reduce_xor:
    return integerBinary(Instruction::Xor, {}, A, B);
  case Intrinsic::vector_reduce_smax:
    return OnIntegers(Intrinsic::smax);
  case Intrinsic::vector_reduce_smin:
    return OnIntegers(Intrinsic::smin);
  case Intrinsic::vector_reduce_umax:
    return OnIntegers(Intrinsic::umax);
  case Intrinsic::vector_reduce_umin:
    return OnIntegers(Intrinsic::umin);
  case Intrinsic::vector_reduce_fadd:
    return floatArithmetic(Instruction::FAdd, Has, *Element.Format, {A, B});
  case Intrinsic::vector_reduce_fmul:
    return floatArithmetic(Instruction::FMul, Has, *Element.Format, {A, B});
  case Intrinsic::vector_reduce_fmax:
    return OnFloats(Intrinsic::maxnum);
  case Intrinsic::vector_reduce_fmin:
    return OnFloats(Intrinsic::minnum);
  case Intrinsic::vector_reduce_fmaximum:
    return OnFloats(Intrinsic::maximum);
  case Intrinsic::vector_reduce_fminimum:
    return OnFloats(Intrinsic::minimum);
  default:
    return std::nullopt;
  }
}

std::optional<Lane> reduce(Intrinsic::ID Id, Flags Has, const Field &Element,
                           ArrayRef<Lane> Vector) {
  if (!combine(Id, Has, Element, Vector.front(), Vector.front()))
    return std::nullopt;
  std::optional<Lane> Result = Vector.front();
  for (const Lane &Next : Vector.drop_front())
    Result = combine(Id, Has, Element, *Result, Next);
  if (Element.Format)
    applyFastMath(Has, *Element.Format, *Result);
  return Result;
}

} // namespace passblame::evaluator
