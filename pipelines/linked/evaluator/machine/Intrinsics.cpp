#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

/// The intrinsics that have no effect but their result.
bool Machine::computeIntrinsic(const Op &O, Lanes &Value) {
  ArrayRef<Lanes> In = Pending.Arguments;
  const Shape &Type = *O.Result.Type;
  if (In.empty() || Type.Fields.empty() ||
      any_of(In, std::mem_fn(&Lanes::empty)))
    return false;
  const Field &Element = O.Operands[0].Type->front();
  if (Element.IsPointer)
    return false;
  Steps += In.back().size();

  if (std::optional<Lanes> OfTarget =
          x86Intrinsic(Intrinsic::getBaseName(O.Kind), In)) {
    Value = std::move(*OfTarget);
    return true;
  }

  Lanes All(In[0]);
  if (In.size() > 1)
    append_range(All, In[1]);
  if (std::optional<Lane> Reduced = reduce(O.Kind, O.Has, Element, All)) {
    Value = {*Reduced};
    return true;
  }
  Lanes Overflows;
  for (unsigned N = 0; N < In[0].size(); ++N) {
    SmallVector<Lane, 3> Own;
    for (const Lanes &Argument : In)
      Own.push_back(Argument[std::min<size_t>(N, Argument.size() - 1)]);
    if (auto Both = withOverflow(O.Kind, Own.front(), Own.back())) {
      Value.push_back(Both->first);
      Overflows.push_back(Both->second);
      continue;
    }
    unsigned Width = Type.front().Width;
    std::optional<Lane> Computed =
        Element.Format
            ? floatIntrinsic(O.Kind, O.Has, *Element.Format, Own, Width)
            : integerIntrinsic(O.Kind, Own, Width);
    if (!Computed)
      return false;
    Value.push_back(*Computed);
  }
  append_range(Value, Overflows);
  return true;
}

static Lanes activeLanes(const Lane &First, const Lane &Count, unsigned Size) {
  Lanes Mask;
  unsigned Width = First.width() + 32;
  for (unsigned N = 0; N < Size; ++N)
    Mask.push_back(
        First.isSure() && Count.isSure() && !Count.isNull()
            ? Lane::of(1,
                       (First.Bits.zext(Width) + N).ult(Count.Bits.zext(Width)))
            : Lane::unknown(1));
  return Mask;
}

void Machine::callIntrinsic(const Op &O) {
  ArrayRef<Lanes> In = Pending.Arguments;
  const Shape &Type = *O.Result.Type;
  Lanes Value;
  auto MakeUnknown = [&] {
    Value.clear();
    for (const Field &Part : Type.Fields)
      Value.push_back(Lane::unknown(Part.Width));
  };
  switch (O.Kind) {
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
    transfer(Intrinsic::memcpy);
    break;
  case Intrinsic::memmove:
    transfer(Intrinsic::memmove);
    break;
  case Intrinsic::memset:
  case Intrinsic::memset_inline:
    transfer(Intrinsic::memset);
    break;
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    markLifetime(O.Kind == Intrinsic::lifetime_start);
    break;
  case Intrinsic::experimental_noalias_scope_decl:
    Aliases.declare(*O.Aliasing.Scopes, ++Clock);
    break;
  case Intrinsic::trap:
  case Intrinsic::ubsantrap:
    Now = AtCall;
    return;
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::threadlocal_address:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation:
  case Intrinsic::arithmetic_fence:
    Value = In[0];
    break;
  case Intrinsic::vector_reverse:
    append_range(Value, reverse(In[0]));
    break;
  case Intrinsic::get_active_lane_mask:
    Value = activeLanes(In[0][0], In[1][0], Type.size());
    break;
  case Intrinsic::eh_typeid_for:
    Value = {Lane::of(Type.front().Width, typeId(In[0][0].Object))};
    break;
  case Intrinsic::ptrmask: {
    unsigned Width = Type.front().Width;
    for (auto [Address, Mask] : zip(In[0], In[1])) {
      Lane Masked =
          integerBinary(Instruction::And, {}, toInteger(Address, Width), Mask);
      Value.push_back(toPointer(Masked, Width));
    }
    break;
  }
  // An alloca outlives its stackrestore here, which only hides some faults.
  case Intrinsic::stacksave:
  case Intrinsic::stackrestore:
  case Intrinsic::donothing:
  case Intrinsic::sideeffect:
  case Intrinsic::pseudoprobe:
  case Intrinsic::prefetch:
  case Intrinsic::var_annotation:
  case Intrinsic::stackguard:
    MakeUnknown();
    break;
  default:
    if (computeIntrinsic(O, Value))
      break;
    MakeUnknown();
    if (BothRules Rules = Pending.rules();
        !Rules.effects().doesNotAccessMemory() ||
        !Rules.has(&CallRules::WillReturn))
      giveUp(v1::OBSTACLE_UNSUPPORTED);
  }
  returnFromCall(std::move(Value));
}

} // namespace passblame::evaluator
