#include "pipelines/linked/evaluator/judge/Trial.h"

using namespace llvm;

namespace passblame::evaluator {

Trial::Trial(const Snapshot &Module, const Subject &Called, World &Outside)
    : Module(Module), Called(Called), Outside(Outside),
      Before(Module, Side::Before, Called.From, Outside),
      After(Module, Side::After, Called.From, Outside),
      Compared(Before, After, Outside, Module.layout()), Calls(Outside) {}

static Visibility visibilityOf(const ValueRules &Rules) {
  bool IsOwn = Rules.IsNoAlias || Rules.IsDeadOnReturn || Rules.IsDeadOnUnwind;
  return {.ToCalls = !IsOwn,
          .OnReturn = !Rules.IsDeadOnReturn,
          .OnUnwind = !Rules.IsDeadOnReturn && !Rules.IsDeadOnUnwind,
          .ToPointers = !IsOwn};
}

void Trial::start() {
  SmallVector<Lanes, 4> Arguments;
  for (auto [N, Parameter] : enumerate(Called.Before.Body->Parameters)) {
    const ValueRules &Rules = Called.Before.Rules->parameter(N);
    Arguments.push_back(
        Outside.draw(mix(Place::Argument, N), *Parameter.Type,
                     {{Place::Argument, static_cast<uint32_t>(N)},
                      &Rules,
                      nullptr,
                      visibilityOf(Rules)}));
  }
  Before.start(Called.Before, Arguments);
  After.start(Called.After, Arguments);
}

bool Trial::areAtSameCall() const {
  const Call &Old = Before.call(), &New = After.call();
  if (Old.Arguments.size() != New.Arguments.size() ||
      Old.Site->Kind != New.Site->Kind ||
      Old.Site->Has.IsAssembly != New.Site->Has.IsAssembly)
    return false;
  return Old.Target.Object == New.Target.Object &&
         (!Old.Target.Object || Old.Target.offset() == New.Target.offset());
}

std::optional<Mismatch> Trial::compare() {
  if (After.isUndefined())
    return Mismatch{v1::DIFFERENCE_UNDEFINED_BEHAVIOR};
  if (Before.status() != After.status())
    return Mismatch{v1::DIFFERENCE_ACTION};
  if (Before.status() != Machine::AtCall)
    return Compared.atEnd(*Called.Before.Body->Result);
  return areAtSameCall() ? Compared.atCall() : Mismatch{v1::DIFFERENCE_ACTION};
}

bool Trial::reliesOnLibrary() const {
  if (Before.RanOwnLibrary || After.RanOwnLibrary ||
      (!Called.KeepsLibraryCalls &&
       (Before.CalledLibrary || After.CalledLibrary)))
    return true;

  auto IsReplaceable = [&](const Machine &In, Side Other) {
    if (!In.isAtCall())
      return false;
    const Call &Made = In.call();
    // LLVM rewrites the arguments of mathematical functions too.
    if (Made.isKnownToLlvm())
      return Made.Site->Has.IsAssembly || any_of(Made.Site->Result.Type->Fields,
                                                 std::mem_fn(&Field::Format));
    if (!Made.Callee || Made.Callee->Body)
      return false;
    // Passes also declare the functions that they need, and drop or import
    // bodies.
    const Symbol *Same = Module.find(Made.Callee->Id, Other);
    return (isOfRunTime(*Made.Callee) && !Called.KeepsLibraryCalls) ||
           (Same ? Same->Body != nullptr : Other == Side::Before);
  };
  return IsReplaceable(Before, Side::After) ||
         IsReplaceable(After, Side::Before);
}

static v1::Obstacle obstacleOf(const Machine &Stopped) {
  return Stopped.isUndefined() ? v1::OBSTACLE_UNDEFINED_BEFORE
                               : Stopped.halt().Obstacle;
}

Trial::Outcome Trial::run(const Input &Given, uint64_t Fuel,
                          bool ChecksAliasing, function_ref<void()> Agreed) {
  Outside.reset(Given);
  Calls.reset();
  Compared.WasVague = false;
  Before.Fuel = After.Fuel = Fuel;
  Before.ChecksAliasing = After.ChecksAliasing = ChecksAliasing;
  start();
  while (true) {
    Before.run();
    if (Before.status() == Machine::Halted)
      return {.Obstacle = obstacleOf(Before)};
    // A pass may turn one instruction into a loop.
    After.Fuel = 4 * Before.Steps + 4000;
    After.run();
    if (After.status() == Machine::Halted && !After.isUndefined())
      return {.Obstacle = After.halt().Obstacle == v1::OBSTACLE_UNDEFINED_BEFORE
                              ? v1::OBSTACLE_UNSUPPORTED
                              : After.halt().Obstacle};
    if (std::optional<Mismatch> Found = compare())
      return reliesOnLibrary() ? Outcome{.Obstacle = v1::OBSTACLE_LIBRARY_CALL}
                               : Outcome{Found};

    bool IsAtCall = Before.status() == Machine::AtCall;
    if (Agreed && !Compared.WasVague && (!IsAtCall || Before.callMayExit()))
      Agreed();
    if (!IsAtCall || !Calls.answer(Before, &After))
      return {.Obstacle = Compared.WasVague ? v1::OBSTACLE_CHOICE
                                            : v1::OBSTACLE_UNSPECIFIED};
  }
}

bool Trial::isProof(const Mismatch &Found) {
  // The call sees the difference by reading it, which may be ruled out.
  if (Before.status() == Machine::AtCall && Found.Address)
    Before.access(*Found.Address, Found.Type.bytes(), 1, ModRefInfo::Ref);
  bool MayHaveExited = false;
  while (Before.status() == Machine::AtCall) {
    MayHaveExited |= Before.callMayExit();
    if (!Calls.answer(Before, nullptr))
      return MayHaveExited;
    Before.run();
  }
  // LLVM uses a promise about aliasing all through the function that makes it.
  return Before.status() != Machine::Halted ||
         (MayHaveExited && !Before.halt().IsAboutAliasing);
}

std::optional<Input> Trial::tightened() {
  if (Outside.input().Extents)
    return std::nullopt;
  DenseMap<uint64_t, Extent> Extents;
  for (auto [N, Given] : enumerate(Outside.objects())) {
    ObjectId Id = objectId(Space::Input, N);
    const Extent &Needed = Before.memory().find(Id)->Used;
    if (!Needed.covers(After.memory().find(Id)->Used))
      Extents[Given.Key] = Needed;
  }
  if (Extents.empty())
    return std::nullopt;
  Input Tight = Outside.fixed();
  Tight.Extents = std::make_shared<decltype(Extents)>(std::move(Extents));
  return Tight;
}

uint64_t Trial::cost() const {
  constexpr uint64_t PerRun = 20, PerDraw = 5;
  return PerRun + Before.Steps + After.Steps + PerDraw * Outside.draws().size();
}

} // namespace passblame::evaluator
