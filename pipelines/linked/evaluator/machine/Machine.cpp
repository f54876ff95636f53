#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

Machine::Machine(const Snapshot &Module, Side When, Start From, World &Outside)
    : Module(Module), When(When), From(From),
      IsBigEndian(Module.layout().isBigEndian()), Outside(Outside),
      Objects(Module, When, From, Outside, Clock) {}

void Machine::start(const Symbol &Function, ArrayRef<Lanes> Arguments) {
  Objects.reset();
  Parameters.reset();
  Aliases.reset();
  Frames.clear();
  Allocas.clear();
  Captures.clear();
  PoisonOrigins.clear();
  PoisonOriginsByOp.clear();
  ChosenConstants.clear();
  Volatiles.clear();
  LastShared.reset();
  RanOwnLibrary = CalledLibrary = false;
  Top = nullptr;
  Pending.Site = nullptr;
  Steps = Clock = 0;
  Now = Running;

  static const CallRules None;
  Pending.Arguments.assign(Arguments.begin(), Arguments.end());
  Why = {.At = {Function.Id}};
  for (auto [N, Parameter] : enumerate(Function.Body->Parameters))
    if (!obey(*Parameter.Type, Pending.Arguments[N], None.Result,
              Function.Rules->parameter(N)))
      return;
  enter(Function, None, /*IsTailCall=*/false);
}

void Machine::run() {
  while (Now == Running && charge(1)) {
    const Op &Next = *Top->At;
    if (Watcher)
      Watcher->executes(*this, Next);
    step(Next);
  }
}

void Machine::step(const Op &O) {
  switch (O.Opcode) {
  case Instruction::Br:
  case Instruction::Switch:
    return branch(O);
  case Instruction::Call:
  case Instruction::Invoke:
    return makeCall(O);
  case Instruction::Ret:
    return returnFromFunction(O);
  case Instruction::Resume:
    return unwind();
  case Instruction::Unreachable:
    undefined("reaches `unreachable`");
    return;
  case Instruction::Alloca:
    allocate(O);
    break;
  case Instruction::Load:
  case Instruction::Store:
    loadOrStore(O);
    break;
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW:
    exchange(O);
    break;
  case Instruction::Fence:
  case Instruction::PHI:
    break;
  default:
    compute(O);
  }
  if (Now != Running)
    return;
  notePoison(resultOf(O));
  ++Top->At;
}

void Machine::jump(unsigned Block) {
  ArrayRef<Op> Target = Top->Body->block(Block);
  ArrayRef<Op> Phis = Target.take_while(
      [](const Op &O) { return O.Opcode == Instruction::PHI; });
  // All phis take their values at once.
  PhiValues.clear();
  for (const Op &Phi : Phis) {
    size_t Edge = find(Phi.Numbers, Top->At->Block) - Phi.Numbers.begin();
    append_range(PhiValues, value(Phi.Operands[Edge]));
  }
  Lane *Next = PhiValues.begin();
  for (const Op &Phi : Phis)
    for (auto [Slot, Type] : zip(resultOf(Phi), Phi.Result.Type->Fields)) {
      Slot = std::move(*Next++);
      if (Type.Format)
        applyFastMath(Phi.Has, *Type.Format, Slot);
    }
  Top->At = Target.begin();
}

void Machine::branch(const Op &O) {
  if (O.Operands.empty())
    return jump(O.Numbers[0]);
  const Lane &Condition = scalar(O.Operands[0]);
  if (!require(Condition, "branches on poison"))
    return;
  if (O.Opcode == Instruction::Br)
    return jump(O.Numbers[Condition.Bits.isZero()]);
  for (size_t Case = 1; Case < O.Operands.size(); ++Case)
    if (scalar(O.Operands[Case]).Bits == Condition.Bits)
      return jump(O.Numbers[Case]);
  jump(O.Numbers[0]);
}

bool Machine::charge(uint64_t Work) {
  Steps += Work;
  return Steps <= Fuel || giveUp(v1::OBSTACLE_OUT_OF_FUEL);
}

bool Machine::giveUp(v1::Obstacle Obstacle, const char *What) {
  if (Now == Halted)
    return false;
  Now = Halted;
  Why.Obstacle = Obstacle;
  Why.What = What;
  if (Top)
    Why.At = {Top->Function->Id,
              static_cast<uint32_t>(Top->At - Top->Body->Ops.data())};
  return false;
}

bool Machine::undefined(const char *What, const Lane *Culprit) {
  if (Culprit && Now != Halted)
    Why.Culprit = *Culprit;
  return giveUp(v1::OBSTACLE_UNSPECIFIED, What);
}

bool Machine::require(const Lane &Value, const char *Poisoned) {
  if (Value.isPoison())
    return undefined(Poisoned, &Value);
  if (Value.isUnknown())
    return giveUp(v1::OBSTACLE_CHOICE);
  if (Value.isSure() || !isStrict())
    return true;
  return Value.MayBeUndef ? undefined("depends on an uninitialised value")
                          : giveUp(v1::OBSTACLE_CHOICE);
}

void Machine::notePoison(MutableArrayRef<Lane> Value) {
  for (Lane &Each : Value) {
    if (!Each.isPoison() || Each.Origin)
      continue;
    uint32_t &Origin = PoisonOriginsByOp[Top->At];
    if (!Origin) {
      PoisonOrigins.push_back(
          {Top->Function->Id,
           static_cast<uint32_t>(Top->At - Top->Body->Ops.data())});
      Origin = PoisonOrigins.size();
    }
    Each.Origin = Origin;
  }
}

Location Machine::originOf(const Lane &Poison) const {
  bool IsKnown = Poison.isPoison() && Poison.Origin &&
                 Poison.Origin <= PoisonOrigins.size();
  return IsKnown ? PoisonOrigins[Poison.Origin - 1] : Location();
}

} // namespace passblame::evaluator
