// Computing with pointers, without using them.

#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

namespace {

/// Follows a getelementptr from index to index.
class OffsetSum {
public:
  OffsetSum(Flags Has, const Lane &Base, Object *In)
      : Has(Has), Address(Base), In(In), Total(Base.width(), 0) {}

  /// Returns whether the flags still hold.
  bool add(const APInt &Index, int64_t Scale) {
    unsigned Width = Address.width();
    if ((Has.NoSignedWrap && !Index.isSignedIntN(Width)) ||
        (Has.NoUnsignedWrap && !Index.isIntN(Width)))
      return false;
    APInt Factor = Index.sextOrTrunc(Width), Step = Factor * Scale;
    if (Has.NoSignedWrap && wrapsSigned(Factor, Scale, Step))
      return false;
    if (Has.NoUnsignedWrap && wrapsUnsigned(Factor, Scale, Step))
      return false;
    if (Has.IsInBounds && !isInBounds())
      return false;
    Total += Step;
    Address.Bits += Step;
    return !Has.IsInBounds || isInBounds();
  }

  Flags Has;
  Lane Address;

private:
  bool wrapsSigned(const APInt &Factor, int64_t Scale,
                   const APInt &Step) const {
    int64_t Product = 0;
    bool Wraps = false;
    (void)Total.sadd_ov(Step, Wraps);
    APInt Next = Address.Bits + Step;
    return Wraps || MulOverflow(Factor.getSExtValue(), Scale, Product) ||
           Product != Step.getSExtValue() ||
           Next.ult(Address.Bits) != Step.isNegative();
  }

  bool wrapsUnsigned(const APInt &Factor, int64_t Scale,
                     const APInt &Step) const {
    bool Wraps = false;
    uint64_t Product =
        SaturatingMultiply<uint64_t>(Factor.getZExtValue(), Scale, &Wraps);
    return Wraps || Product != Step.getZExtValue() ||
           (Address.Bits + Step).ult(Address.Bits);
  }

  bool isInBounds() const {
    // An address that is only a number may be that of some object.
    if (!In || In->Is == Object::Function)
      return !Address.Bits.isZero();
    if (!In->contains(Address.offset(), 0))
      return false;
    In->use(Address.offset(), 0, 1);
    return true;
  }

  Object *In;
  APInt Total;
};

} // namespace

Lane Machine::offsetPointer(const Op &O, unsigned N) {
  auto In = [&](unsigned Index) -> const Lane & {
    ArrayRef<Lane> All = value(O.Operands[Index]);
    return All[All.size() == 1 ? 0 : N];
  };
  const Lane &Base = In(0);
  const Lane *Least = &Base;
  bool IsSure = Base.isSure(), Moves = false;
  for (unsigned Index = 1; Index < O.Operands.size(); ++Index) {
    Least = &lessDefined(*Least, In(Index));
    IsSure &= In(Index).isSure();
    Moves |= !In(Index).isNull();
  }
  if (!Least->isDefined())
    return passOn(*Least, Base.width());
  if (!Moves)
    return Base;
  if (!IsSure)
    return Lane::unknown(Base.width());

  Flags Has = O.Has;
  if (!Base.Object &&
      (Top->Body->MayUseNull || O.Result.Type->front().MayUseNull))
    Has.IsInBounds = false;
  OffsetSum Sum(Has, Base, Objects.find(Base.Object));
  for (unsigned Index = 1; Index < O.Operands.size(); ++Index) {
    if (!Sum.add(In(Index).Bits, O.Numbers[Index - 1]))
      return Lane::poison(Base.width());
    // If the access goes wrong, another index is what may help.
    if (Base.Object && In(Index).Origin)
      Sum.Address.Origin = In(Index).Origin;
  }
  return Sum.Address;
}

/// Whether no other object can be at \p Address, whatever LLVM chooses.
static bool isInside(const Lane &Address, const Object &Of) {
  return !Of.IsDead &&
         (Of.Is == Object::Function ? Address.offset() == 0
                                    : Of.contains(Address.offset(), 1));
}

static bool differForSure(const Lane &A, const Object *InA, const Lane &B,
                          const Object *InB) {
  // No object holds or ends at null, or at the numbers that stand for errors.
  if (!InA || !InB) {
    const Object *Only = InA ? InA : InB;
    return Only && Only->contains((InA ? A : B).offset(), 0);
  }
  if (InA->Named && InB->Named &&
      (InA->Named->MayBeMerged || InB->Named->MayBeMerged) &&
      (InA->Named->Rules || InA->Named->IsConstant) &&
      (InB->Named->Rules || InB->Named->IsConstant))
    return false;
  return isInside(A, *InA) && isInside(B, *InB);
}

Lane Machine::comparePointers(const Op &O, const Lane &A, const Lane &B) {
  auto Test = static_cast<CmpInst::Predicate>(O.Kind);
  Lane Outcome = integerCompare(Test, O.Has, A, B);
  if (!Outcome.isSure() ||
      (!hasChosenAddress(A.Object) && !hasChosenAddress(B.Object)))
    return Outcome;
  const Object *InA = Objects.find(A.Object), *InB = Objects.find(B.Object);
  bool IsSettled = false;
  if (A.Object == B.Object)
    IsSettled = CmpInst::isEquality(Test) ||
                (CmpInst::isUnsigned(Test) &&
                 AddressRange(A.width()).owner(A.Bits.getZExtValue()) ==
                     AddressRange(A.width()).owner(B.Bits.getZExtValue()));
  else if (CmpInst::isEquality(Test) ||
           (CmpInst::isUnsigned(Test) && (A.isNull() || B.isNull())))
    IsSettled = differForSure(A, InA, B, InB);
  return IsSettled ? Outcome : Lane::any(Outcome.Bits);
}

Lane Machine::toInteger(const Lane &Address, unsigned Width) {
  Lane Number = Address;
  if (Address.isDefined() && hasChosenAddress(Address.Object)) {
    const Object *Of = Objects.find(Address.Object);
    Number.Loose.setBitsFrom(Of ? Log2_64(Of->Align) : 0);
  }
  if (Width != Address.width())
    return integerCast(Instruction::ZExt, {}, Number, Width);
  if (Number.isDefined() &&
      AddressRange(Width).owner(Number.Bits.getZExtValue()) != Number.Object)
    Number.Object = Number.Basis = 0;
  return Number;
}

Lane Machine::toPointer(const Lane &Number, unsigned Width) {
  Lane Address = Number.width() == Width
                     ? Number
                     : integerCast(Instruction::ZExt, {}, Number, Width);
  if (!Address.isDefined())
    return Address;
  if (Address.Object) {
    Address.Loose.clearAllBits();
    return Address;
  }
  // A number cannot guess an address that LLVM chooses.
  auto Owner = static_cast<ObjectId>(
      AddressRange(Width).owner(Address.Bits.getZExtValue()));
  if ((Owner >> 2) && (spaceOf(Owner) == Space::Input || !Address.isSure()))
    if (const Object *Of = Objects.find(Owner)) {
      Address.Object = Owner;
      Address.Basis = Bases::Any;
      if (!Of->contains(Address.offset(), 0))
        Address.Object = Address.Basis = 0;
    }
  return Address;
}

} // namespace passblame::evaluator
