#include "pipelines/linked/evaluator/code/Rules.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/evaluator/values/Operations.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace passblame::evaluator {

ValueRules::ValueRules(AttributeSet Attributes, const DataLayout &Layout) {
  auto Has = [&](Attribute::AttrKind Kind) {
    return Attributes.hasAttribute(Kind);
  };
  IsNonNull = Has(Attribute::NonNull);
  Align = Attributes.getAlignment().valueOrOne().value();
  NoFPClass = Attributes.getNoFPClass();
  if (Has(Attribute::Range))
    Ranges.push_back(Attributes.getAttribute(Attribute::Range).getRange());

  Dereferenceable = Attributes.getDereferenceableBytes();
  DereferenceableOrNull = Attributes.getDereferenceableOrNullBytes();
  for (Type *Pointee :
       {Attributes.getStructRetType(), Attributes.getByRefType()})
    if (Pointee && Pointee->isSized() && !Pointee->isScalableTy())
      Dereferenceable =
          std::max<uint64_t>(Dereferenceable, Layout.getTypeStoreSize(Pointee));
  IsNoUndef =
      Has(Attribute::NoUndef) || Dereferenceable || DereferenceableOrNull;

  if (Type *Copied = Attributes.getByValType())
    ByValSize = Layout.getTypeAllocSize(Copied).getKnownMinValue();
  if (Has(Attribute::ReadNone))
    Access = ModRefInfo::NoModRef;
  else if (Has(Attribute::ReadOnly))
    Access = ModRefInfo::Ref;
  else if (Has(Attribute::WriteOnly))
    Access = ModRefInfo::Mod;
  IsNoAlias = Has(Attribute::NoAlias);
  IsNoCapture = compat::capturesNothing(Attributes);
  IsReturned = Has(Attribute::Returned);
  IsDeadOnUnwind = Has(Attribute::DeadOnUnwind);
  IsDeadOnReturn = Has(Attribute::getAttrKindFromName("dead_on_return"));
  IsNotStored = !compat::mayBeStored(Attributes);
  if (Has(Attribute::Initializes))
    append_range(
        Initialized,
        Attributes.getAttribute(Attribute::Initializes).getInitializes());
  IsAllocated = Has(Attribute::AllocatedPointer);
  IsAlignment = Has(Attribute::AllocAlign);
  IsUnsupported = Has(Attribute::InAlloca) || Has(Attribute::Preallocated) ||
                  Has(Attribute::SwiftError);
}

ValueRules::ValueRules(const Instruction &I) {
  auto Constant = [](const MDNode *Node, unsigned N) -> const APInt & {
    return mdconst::extract<ConstantInt>(Node->getOperand(N))->getValue();
  };
  auto Number = [&](const MDNode *Node) -> uint64_t {
    return Node ? Constant(Node, 0).getZExtValue() : 0;
  };
  IsNonNull = I.hasMetadata(LLVMContext::MD_nonnull);
  Align = std::max<uint64_t>(Number(I.getMetadata(LLVMContext::MD_align)), 1);
  if (const MDNode *Bounds = I.getMetadata(LLVMContext::MD_range))
    for (unsigned N = 0; N < Bounds->getNumOperands(); N += 2)
      Ranges.emplace_back(Constant(Bounds, N), Constant(Bounds, N + 1));
  Dereferenceable = Number(I.getMetadata(LLVMContext::MD_dereferenceable));
  DereferenceableOrNull =
      Number(I.getMetadata(LLVMContext::MD_dereferenceable_or_null));
  IsNoUndef = I.hasMetadata(LLVMContext::MD_noundef) || Dereferenceable ||
              DereferenceableOrNull;
}

uint64_t ValueRules::hash() const {
  uint64_t Hash = 0;
  for (bool Flag : {IsNonNull, IsNoUndef, ByValSize.has_value(), IsNoAlias,
                    IsNoCapture, IsReturned, IsDeadOnUnwind, IsDeadOnReturn,
                    IsNotStored, IsAllocated, IsAlignment, IsUnsupported})
    Hash = Hash << 1 | Flag;
  for (uint64_t Number : {Align, static_cast<uint64_t>(NoFPClass),
                          Dereferenceable, DereferenceableOrNull,
                          ByValSize.value_or(0), static_cast<uint64_t>(Access)})
    Hash = mix(Hash, Number);
  for (const ConstantRange &Each :
       concat<const ConstantRange>(Ranges, Initialized))
    Hash = mix(mix(Hash, Each.getLower()), Each.getUpper());
  return Hash;
}

void ValueRules::apply(const Field &Type, Lane &Value) const {
  bool LimitsBits = IsNonNull || Align > 1 || !Ranges.empty();
  if (!Value.isDefined() || (!LimitsBits && NoFPClass == fcNone))
    return;
  std::optional<bool> Breaks;
  if (Type.Format)
    Breaks = isInClass(Value, *Type.Format, NoFPClass);
  else if (Value.isSure() && Type.IsPointer)
    Breaks = (IsNonNull && Value.Bits.isZero()) ||
             Value.Bits.getZExtValue() % Align != 0;
  else if (Value.isSure())
    Breaks = !Ranges.empty() && none_of(Ranges, [&](const ConstantRange &Each) {
      return Each.contains(Value.Bits);
    });
  if (!Breaks)
    Value = Lane::unknown(Type.Width);
  else if (*Breaks)
    Value = Lane::poison(Type.Width);
}

CallRules::CallRules(AttributeList Attributes, const DataLayout &Layout)
    : Result(Attributes.getRetAttrs(), Layout),
      Effects(Attributes.getMemoryEffects()),
      NoUnwind(Attributes.hasFnAttr(Attribute::NoUnwind)),
      NoReturn(Attributes.hasFnAttr(Attribute::NoReturn)),
      WillReturn(Attributes.hasFnAttr(Attribute::WillReturn)),
      NoFree(Attributes.hasFnAttr(Attribute::NoFree)),
      NoRecurse(Attributes.hasFnAttr(Attribute::NoRecurse)),
      Allocates(Attributes.getAllocKind()) {
  // The first two sets are those of the function and of its result.
  for (unsigned N = 0; N + 2 < Attributes.getNumAttrSets(); ++N)
    Parameters.emplace_back(Attributes.getParamAttrs(N), Layout);
  if (auto Size = Attributes.getFnAttrs().getAllocSizeArgs()) {
    SizeParameters.push_back(Size->first);
    if (Size->second)
      SizeParameters.push_back(*Size->second);
  }

  Hash = mix(mix(Result.hash(), Effects.toIntValue()),
             static_cast<uint64_t>(Allocates));
  for (bool Flag : {NoUnwind, NoReturn, WillReturn, NoFree, NoRecurse})
    Hash = mix(Hash, Flag);
  for (const ValueRules &Each : Parameters)
    Hash = mix(Hash, Each.hash());
  for (unsigned N : SizeParameters)
    Hash = mix(Hash, N);
}

const ValueRules &CallRules::parameter(unsigned N) const {
  static const ValueRules None;
  return N < Parameters.size() ? Parameters[N] : None;
}

} // namespace passblame::evaluator
