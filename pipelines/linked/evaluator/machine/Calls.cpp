// Calls, returns and unwinding.

#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

static const CallRules &noRules() {
  static const CallRules None;
  return None;
}

BothRules Call::rules() const {
  if (Site->Intrinsic)
    return {*Site->Site, *Site->Intrinsic};
  return {*Site->Site, Callee ? *Callee->Rules : noRules()};
}

/// What LLVM adds to a library call comes from what it knows of the library.
static const CallRules &checkedAtSite(const Call &Made, Side When) {
  return When == Side::After && Made.isKnownToLlvm() ? noRules()
                                                     : *Made.Site->Site;
}

bool Machine::findCallee(const Op &O) {
  Pending.Site = &O;
  Pending.Callee = nullptr;
  Pending.Target = {};
  if (O.Intrinsic || O.Has.IsAssembly)
    return true;
  const Lane &Target = Pending.Target = scalar(O.Operands.back());
  if (!require(Target, "calls a poison pointer"))
    return false;
  const Object *Of = Objects.find(Target.Object);
  if (Of && Of->Is == Object::Function && Target.offset() == 0)
    Pending.Callee = Of->Named;
  if (Pending.Callee ||
      (Of && Of->Is == Object::Input && From != Start::Program))
    return true;
  Why.Culprit = Target;
  Why.WantsPointer = true;
  return Target.isNull() && !Top->Body->MayUseNull
             ? undefined("calls a null pointer")
             : giveUp(v1::OBSTACLE_UNSUPPORTED);
}

static bool fits(const Op &Site, const Code &Body) {
  return Site.Result.Type->Hash == Body.Result->Hash &&
         Site.Operands.size() > Body.Parameters.size() &&
         all_of(zip(Body.Parameters, Site.Operands), [](const auto &Both) {
           return std::get<0>(Both).Type->Hash == std::get<1>(Both).Type->Hash;
         });
}

void Machine::makeCall(const Op &O) {
  if (O.Kind == Intrinsic::assume) {
    assume(O);
    Top->At += Now == Running;
    return;
  }
  if (!findCallee(O))
    return;
  const CallRules &Site = checkedAtSite(Pending, When);
  bool IsMasked =
      is_contained({Intrinsic::masked_load, Intrinsic::masked_store,
                    Intrinsic::masked_gather, Intrinsic::masked_scatter},
                   O.Kind);
  Pending.Arguments.resize(O.Operands.size() - !O.Intrinsic);
  Steps += Pending.Arguments.size();
  if (IsMasked)
    return maskedAccess(O);
  for (auto [N, Argument] : enumerate(Pending.Arguments)) {
    ArrayRef<Lane> Given = value(O.Operands[N]);
    Argument.assign(Given.begin(), Given.end());
    if (!obey(*O.Operands[N].Type, Argument, Site.parameter(N),
              Pending.rules().Callee.parameter(N)))
      return;
  }

  const Symbol *Callee = Pending.Callee;
  if (O.Intrinsic)
    callIntrinsic(O);
  else if (O.Has.HasWrongConvention && !Pending.isKnownToLlvm())
    giveUp(Callee->Body ? v1::OBSTACLE_UNSPECIFIED : v1::OBSTACLE_UNSUPPORTED,
           "calls a function with another calling convention than its own");
  else if (Callee && Callee->Body && !fits(O, *Callee->Body))
    giveUp(v1::OBSTACLE_UNSUPPORTED);
  else if (Callee && Callee->Body)
    enter(*Callee, Site, O.Has.IsTail);
  else if (Callee && Callee->Library ? !callLibrary(*Callee->Library)
                                     : !callAllocator())
    callUnknown();
}

/// LLVM may drop, repeat or move a call that keeps no state of its own.
static bool onlyComputes(const Call &Made) {
  BothRules Rules = Made.rules();
  if (Rules.has(&CallRules::NoReturn) || Made.Site->Has.IsVolatile)
    return false;
  MemoryEffects Beyond = Rules.effects().getWithoutLoc(IRMemLocation::ArgMem);
  if (Beyond.doesNotAccessMemory() && !Rules.effects().onlyReadsMemory())
    return Rules.has(&CallRules::NoUnwind) || Rules.has(&CallRules::WillReturn);
  return Rules.effects().onlyReadsMemory() || Beyond.onlyWritesMemory();
}

void Machine::callUnknown() {
  BothRules Rules = Pending.rules();
  const Shape &Type = *Pending.Site->Result.Type;
  for (auto [N, Argument] : enumerate(Pending.Arguments))
    if (uint64_t Size = Rules.byValSize(N).value_or(0);
        Size && !access(Argument[0], Size, 1, ModRefInfo::Ref))
      return;
  CalledLibrary |= Pending.isKnownToLlvm();
  if (!onlyComputes(Pending)) {
    if (Now != Halted && keepsEffects() && keepsTailCall())
      Now = AtCall;
    return;
  }

  // It is the function that ignores memory, and all addresses that could differ
  // between the two runs. That is one of those that its attributes allow.
  uint64_t Key = mix(Place::Result, Pending.Target.Bits);
  bool IsKnown = !Pending.isKnownToLlvm() && From != Start::Program;
  for (auto [N, Argument] : enumerate(Pending.Arguments)) {
    if (!Rules.initialized(N).empty() ||
        (From == Start::Program && !Rules.effects().onlyReadsMemory())) {
      giveUp(v1::OBSTACLE_UNSUPPORTED);
      return;
    }
    if (Rules.has(N, &ValueRules::IsReturned))
      return returnFromCall(Argument);
    for (auto [Part, Each] :
         zip(Pending.Site->Operands[N].Type->Fields, Argument)) {
      IsKnown &= Each.isSure();
      if (!Part.IsPointer)
        Key = mix(Key, Each.Bits);
    }
  }
  if (IsKnown && !Rules.Site.Result.IsNoAlias && !Rules.Callee.Result.IsNoAlias)
    return returnFromCall(Outside.draw(Key, Type,
                                       {{Place::Result, Pending.Target.Object},
                                        &Rules.Site.Result,
                                        &Rules.Callee.Result}));
  Lanes Unknown;
  for (const Field &Part : Type.Fields)
    Unknown.push_back(Lane::unknown(Part.Width));
  returnFromCall(std::move(Unknown));
}

void Machine::passParameter(unsigned N, Lane &Argument) {
  BothRules Rules = Top->rules();
  if (!Argument.isDefined())
    return;
  Bases::Entry New{Argument.Basis,
                   Top->Time,
                   Rules.access(N),
                   Rules.has(N, &ValueRules::IsNoAlias),
                   Rules.has(N, &ValueRules::IsNoCapture),
                   Rules.has(N, &ValueRules::IsNotStored)};
  if (isStrict() && From != Start::Program && Frames.size() > 1)
    forgetInitialized(Argument, Rules.initialized(N));
  if (New.Access != ModRefInfo::ModRef || New.IsNoAlias || New.IsNotStored ||
      Top->ToArguments != Top->ToOthers)
    Argument.Basis = Parameters.add(New);
}

/// The code after a pass has to be right for any value of an undef, so each
/// input tries others.
const Lane *Machine::constantsOf(const Code &Body) {
  if (!Body.HasUndef || isStrict() || From == Start::Program)
    return Body.Constants.data();
  auto [Entry, IsNew] = ChosenConstants.try_emplace(&Body, Body.Constants);
  if (IsNew) {
    Steps += Body.Constants.size() / 4;
    Random Dice = Outside.dice(Body.Ops.size());
    for (Lane &Each : Entry->second)
      if (Each.MayBeUndef)
        Each.Bits = pickNumber(Dice, {.Width = Each.width()},
                               Outside.input().style(), {});
  }
  return Entry->second.data();
}

void Machine::enter(const Symbol &Function, const CallRules &Site,
                    bool IsTailCall) {
  const Code &Body = *Function.Body;
  const size_t MaxDepth = From == Start::Program ? 5000 : 40;
  if (Frames.size() == MaxDepth) {
    giveUp(v1::OBSTACLE_OUT_OF_FUEL);
    return;
  }
  auto IsSame = [&](const Frame &Each) { return Each.Function == &Function; };
  if (Function.Rules->NoRecurse && any_of(Frames, IsSame)) {
    undefined("calls a `norecurse` function that is running already");
    return;
  }
  RanOwnLibrary |= Function.Library.has_value();
  Frame New{&Function, &Body, Body.Ops.data(), &Site};
  New.Constants = constantsOf(Body);
  New.FirstSlot = Top ? Top->FirstSlot + Top->Body->Slots : 0;
  New.Time = ++Clock;
  New.FirstAlloca = Allocas.size();
  New.FirstCapture = Captures.size();
  New.IsTailCall = IsTailCall;
  BothRules Rules = New.rules();
  New.ToArguments = Rules.effects().getModRef(IRMemLocation::ArgMem);
  New.ToOthers = Rules.effects()
                     .getWithoutLoc(IRMemLocation::ArgMem)
                     .getWithoutLoc(IRMemLocation::InaccessibleMem)
                     .getModRef();

  // The caller makes the copies, and the callee owns them.
  for (unsigned N = 0; N < Body.Parameters.size(); ++N) {
    std::optional<uint64_t> Size = Rules.byValSize(N);
    if (!Size)
      continue;
    Lane &Argument = Pending.Arguments[N][0];
    uint64_t Align =
        std::max(Site.parameter(N).Align, Rules.Callee.parameter(N).Align);
    constexpr uint64_t Usual = 16;
    Object *Copy =
        Objects.allocate(Object::Stack, *Size, Align > 1 ? Align : Usual,
                         Argument.width(), Clock);
    if (!Copy) {
      giveUp(v1::OBSTACLE_OUT_OF_FUEL);
      return;
    }
    Allocas.emplace_back(Copy, false);
    Lane Original = std::exchange(
        Argument, Lane::pointer(Argument.width(), Copy->Id, Copy->Start));
    if (!copy(Argument, Original, *Size))
      return;
  }

  Top = &Frames.emplace_back(std::move(New));
  if (AllSlots.size() < Top->FirstSlot + Body.Slots)
    AllSlots.resize(Top->FirstSlot + Body.Slots);
  Slots = AllSlots.data() + Top->FirstSlot;
  Top->FirstBasis = Parameters.size();
  for (auto [N, Parameter] : enumerate(Body.Parameters)) {
    Lanes &Argument = Pending.Arguments[N];
    if (Argument.size() == 1 && Parameter.Type->front().IsPointer)
      passParameter(N, Argument[0]);
    if (Argument.size() == 1 && Rules.has(N, &ValueRules::IsReturned))
      Top->Promised = Argument[0];
    std::ranges::move(Argument, Slots + Parameter.Slot);
  }
  Top->EndBasis = Parameters.size();
}

void Machine::freeAllocas() {
  for (auto [Own, IsDirect] : drop_begin(Allocas, Top->FirstAlloca))
    Objects.free(*Own, IsDirect);
  Allocas.resize(Top->FirstAlloca);
}

void Machine::leave() {
  freeAllocas();
  for (uint32_t N = Top->FirstBasis; N < Top->EndBasis; ++N)
    Parameters.end(N);
  Frames.pop_back();
  Top = Frames.empty() ? nullptr : &Frames.back();
  if (Top)
    Slots = AllSlots.data() + Top->FirstSlot;
}

void Machine::returnFromFunction(const Op &O) {
  Result.clear();
  if (!O.Operands.empty())
    append_range(Result, value(O.Operands[0]));
  const Symbol *Function = Top->Function;
  if (Top->Promised && Result.size() == 1 && Top->Promised->isSure() &&
      Result[0].isSure() && Result[0].width() == Top->Promised->width() &&
      Result[0].Bits != Top->Promised->Bits)
    undefined("does not return its `returned` parameter");
  else if (Top->rules().has(&CallRules::NoReturn))
    undefined("returns, although it is `noreturn`");
  if (Now != Running || !keepsCaptures())
    return;
  freeAllocas();
  obey(*Top->Body->Result, Result, Function->Rules->Result, noRules().Result);
  if (Now != Running)
    return;
  leave();
  if (!Top) {
    Now = Returned;
    return;
  }
  Pending.Site = Top->At;
  Pending.Callee = Function;
  returnFromCall(std::move(Result));
}

void Machine::returnFromCall(Lanes Value) {
  if (Now == Halted)
    return;
  Now = Running;
  const Op &O = *Top->At;
  BothRules Rules = Pending.rules();
  const Shape &Type = *O.Result.Type;
  if (Rules.has(&CallRules::NoReturn)) {
    undefined("returns from a call that is `noreturn`");
    return;
  }
  // The code after a pass may use the result of a call that had none before.
  if (Value.size() != Type.size() ||
      any_of(zip(Value, Type.Fields), [](const auto &Both) {
        return std::get<0>(Both).width() != std::get<1>(Both).Width;
      })) {
    giveUp(v1::OBSTACLE_UNSUPPORTED);
    return;
  }
  for (auto [Part, Each] : zip(Type.Fields, Value)) {
    if (Part.Format)
      applyFastMath(O.Has, *Part.Format, Each);
    if (O.Metadata)
      O.Metadata->apply(Part, Each);
  }
  if (!obey(Type, Value, checkedAtSite(Pending, When).Result,
            Rules.Callee.Result))
    return;
  std::ranges::move(Value, resultOf(O).begin());
  if (O.Opcode == Instruction::Invoke)
    jump(O.Numbers[0]);
  else
    ++Top->At;
}

bool Machine::callMayExit() const {
  return !Pending.rules().has(&CallRules::WillReturn) &&
         none_of(Frames, [](const Frame &Each) {
           return Each.rules().has(&CallRules::WillReturn);
         });
}

} // namespace passblame::evaluator
