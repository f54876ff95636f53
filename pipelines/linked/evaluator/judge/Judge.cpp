#include "pipelines/linked/evaluator/judge/Judge.h"

#include "pipelines/linked/evaluator/judge/Search.h"
#include "pipelines/linked/evaluator/report/Counterexample.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

#include <set>

using namespace llvm;

namespace passblame::evaluator {

std::vector<Input> &Judge::usefulInputs(ObjectId Function) {
  constexpr size_t MaxFunctions = 100;
  auto Known =
      find_if(Useful, [&](const auto &Each) { return Each.first == Function; });
  if (Known != Useful.end())
    Useful.splice(Useful.begin(), Useful, Known);
  else
    Useful.emplace_front(Function, std::vector<Input>());
  if (Useful.size() > MaxFunctions)
    Useful.pop_back();
  return Useful.front().second;
}

bool Judge::keepsLibraryCalls(ArrayRef<ObjectId> Functions) const {
  DenseMap<std::pair<ObjectId, uint64_t>, int> Balance;
  for (ObjectId Id : Functions)
    for (Side When : {Side::Before, Side::After}) {
      const Symbol *Function = Module.find(Id, When);
      if (!Function || !Function->Body)
        continue;
      for (const Op &O : Function->Body->Ops) {
        if (!O.Has.HasCalleesType)
          continue;
        ObjectId Callee =
            Function->Body->Constants[O.Operands.back().Slot].Object;
        if (const Symbol *Named = Module.find(Callee, When);
            Named && (Named->Library || isOfRunTime(*Named)))
          Balance[{Callee, O.Site->Hash}] += When == Side::Before ? 1 : -1;
      }
    }
  return all_of(make_second_range(Balance), std::logical_not());
}

Verdict Judge::search(const Subject &Called, ObjectId Function,
                      const llvm::Module &Live) {
  Search Inputs(Module, Called, Function);
  Search::Result Found = Inputs.run(Effort, usefulInputs(Called.After.Id));
  if (!Found.Counterexample)
    return {Function, std::nullopt, Found.Obstacle};
  Mismatch Shown = Inputs.replay(*Found.Counterexample);
  return {Function, describe(Inputs.trial(), Shown, Live)};
}

/// Any function that other modules can call has to stay right as the first one
/// that they call, whatever a pass knows of the module.
Verdict Judge::judgeThroughCallers(ObjectId Function,
                                   const llvm::Module &Live) {
  Verdict Best{Function, std::nullopt, v1::OBSTACLE_RELIES_ON_CALLERS};
  // A pass may do the work of constructors, which would have run by then.
  if (Module.hasChanged("llvm.global_ctors"))
    return Best;
  constexpr size_t MaxCallers = 3, MaxVisited = 50;
  SetVector<ObjectId> Callers;
  Callers.insert(Function);

  for (size_t Done = 0, Tried = 0;
       Done < std::min(Callers.size(), MaxVisited) && Tried < MaxCallers;
       ++Done) {
    const Symbol *Before = Module.find(Callers[Done], Side::Before);
    const Symbol *After = Module.find(Callers[Done], Side::After);
    if (After->IsInternal || !areCalledAlike(Before, After)) {
      for (ObjectId User : Module.usersOf(After->Id))
        Callers.insert(User);
      continue;
    }
    ++Tried;
    Verdict Found = search(
        {*Before, *After, Start::FirstCall, KeepsLibraryCalls}, Function, Live);
    if (Found.Counterexample)
      return Found;
    if (!Found.Obstacle)
      Best = Found;
  }
  return Best;
}

/// Whether \p After has all that \p Before has of what the evaluator cannot
/// see.
static bool keepsUnseen(const Code &Before, const Code &After) {
  auto UnseenOf = [](const Code &Body) {
    std::multiset<uint64_t> All;
    for (const Op &O : Body.Ops)
      if (O.Unseen)
        All.insert(O.Unseen);
    return All;
  };
  return std::ranges::includes(UnseenOf(After), UnseenOf(Before));
}

Verdict Judge::judge(ObjectId Function, const llvm::Module &Live,
                     bool SeesCallers) {
  if (Wrong.contains(Function))
    return {Function, std::nullopt, v1::OBSTACLE_ALREADY_WRONG};
  const Symbol *Before = Module.find(Function, Side::Before);
  const Symbol *After = Module.find(Function, Side::After);
  if (!areCalledAlike(Before, After))
    return judgeThroughCallers(Function, Live);
  Verdict Found = search({*Before, *After, Start::AnyTime, KeepsLibraryCalls},
                         Function, Live);
  if (!Found.Counterexample && !keepsUnseen(*Before->Body, *After->Body))
    Found.Obstacle = v1::OBSTACLE_THREADS_OR_ASSEMBLY;
  return Found.Counterexample && SeesCallers
             ? judgeThroughCallers(Function, Live)
             : Found;
}

/// The inliner empties a function that it no longer needs, and deletes it
/// later.
static bool isAsGoodAsDeleted(const Symbol &Copy, const llvm::Module &Live) {
  const Function *F = Live.getFunction(Copy.Name);
  return Copy.Body->Ops.size() == 1 &&
         Copy.Body->Ops[0].Opcode == Instruction::Unreachable && F &&
         F->isDiscardableIfUnused() &&
         none_of(F->users(),
                 [](const User *Each) { return isa<Instruction>(Each); });
}

std::vector<Verdict> Judge::judgeChanges(const llvm::Module &Live,
                                         bool SeesCallers) {
  SmallVector<ObjectId> Changed = Module.changed();
  KeepsLibraryCalls = keepsLibraryCalls(Changed);
  SetVector<ObjectId> Functions;
  bool ChangesInterface = false;
  for (ObjectId Id : Changed) {
    const Symbol *Before = Module.find(Id, Side::Before);
    const Symbol *After = Module.find(Id, Side::After);
    bool HasOtherValue = Before && After && Before->Initial && After->Initial;
    if (isDefined(Before) && isDefined(After)) {
      if (!isAsGoodAsDeleted(*After, Live))
        Functions.insert(Id);
    } else if (HasOtherValue && After->IsConstant) {
      for (ObjectId User : Module.usersOf(Id))
        if (isDefined(Module.find(User, Side::Before)))
          Functions.insert(User);
    } else if (Before && (Before->Body || Before->Initial)) {
      ChangesInterface |= !Before->IsInternal || HasOtherValue;
    }
  }

  std::vector<Verdict> All;
  if (ChangesInterface || Functions.empty())
    All.push_back({.Obstacle = v1::OBSTACLE_OUTSIDE_FUNCTIONS});
  for (ObjectId Function : Functions)
    All.push_back(judge(Function, Live, SeesCallers));
  return All;
}

} // namespace passblame::evaluator
