// Exceptions, as landing pads see them. A type matches only itself.

#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

static const Op &padOf(const Code &Body, const Op &Invoke) {
  return *find_if(Body.block(Invoke.Numbers[1]), [](const Op &Each) {
    return Each.Opcode != Instruction::PHI;
  });
}

bool Machine::callMayUnwind() const {
  return !Pending.rules().has(&CallRules::NoUnwind) &&
         !Pending.Site->Has.IsAssembly;
}

bool Machine::isInInvoke() const {
  return any_of(Frames, [](const Frame &Each) {
    return Each.At->Opcode == Instruction::Invoke;
  });
}

SmallVector<ObjectId> Machine::caughtTypes() const {
  SmallVector<ObjectId> Types;
  for (const Frame &Each : Frames) {
    if (Each.At->Opcode != Instruction::Invoke)
      continue;
    if (const Op &Pad = padOf(*Each.Body, *Each.At);
        Pad.Opcode == Instruction::LandingPad)
      for (const Operand &Clause : Pad.Operands)
        Types.push_back(Each.Constants[Clause.Slot].Object);
  }
  return Types;
}

void Machine::unwindFromCall(ObjectId Type) {
  Now = Running;
  ExceptionType = Type;
  if (callMayUnwind())
    unwind();
  else if (Pending.isKnownToLlvm())
    giveUp(v1::OBSTACLE_LIBRARY_CALL);
  else
    undefined("unwinds from a call that is `nounwind`");
}

std::optional<uint64_t> Machine::selectorOf(const Op &Pad) const {
  for (const Operand &Clause : Pad.Operands)
    if (const Lane &Type = scalar(Clause);
        Type.isNull() || (Type.Object && Type.Object == ExceptionType))
      return typeId(Type.Object);
  return Pad.Kind ? std::optional<uint64_t>(0) : std::nullopt;
}

void Machine::unwind() {
  while (Top) {
    if (const Op &O = *Top->At; O.Opcode == Instruction::Invoke) {
      // An exception that passes a pad by may have no handler at all, and then
      // no cleanup need run.
      const Op &Pad = padOf(*Top->Body, O);
      if (Pad.Opcode == Instruction::LandingPad && selectorOf(Pad))
        jump(O.Numbers[1]);
      else
        giveUp(v1::OBSTACLE_UNSUPPORTED);
      return;
    }
    if (Top->rules().has(&CallRules::NoUnwind)) {
      undefined("unwinds, although it is `nounwind`");
      return;
    }
    leave();
  }
  Now = Unwound;
}

void Machine::land(const Op &Pad) {
  ValueRules Valid;
  Valid.IsNonNull = Valid.IsNoUndef = true;
  for (auto [Slot, Type] : zip(resultOf(Pad), Pad.Result.Type->Fields))
    Slot = Type.IsPointer ? Outside.draw(Place::Exception, Type,
                                         {{Place::Exception}, &Valid})
                          : Lane::of(Type.Width, selectorOf(Pad).value_or(0));
}

} // namespace passblame::evaluator
