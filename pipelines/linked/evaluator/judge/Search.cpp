#include "pipelines/linked/evaluator/judge/Search.h"

using namespace llvm;

namespace passblame::evaluator {

static Constants constantsOf(const Snapshot &Module, ObjectId Function) {
  Constants Known;
  for (Side When : {Side::Before, Side::After}) {
    const Code &Body = *Module.find(Function, When)->Body;
    for (const Op &O : Body.Ops)
      for (const Operand &Each : O.Operands) {
        if (!Each.IsConstant || O.Opcode == Instruction::GetElementPtr)
          continue;
        for (auto [N, Type] : enumerate(Each.Type->Fields)) {
          const Lane &Value = Body.Constants[Each.Slot + N];
          if (Type.Format)
            Known.Floats.emplace_back(*Type.Format, Value.Bits);
          else if (!Type.IsPointer && Value.isSure() && !Value.Bits.isZero())
            Known.Integers.push_back(Value.Bits);
        }
      }
  }
  return Known;
}

/// LLVM can tell that no pointer from outside leads to an internal variable.
static std::vector<ObjectId> publicVariablesOf(const Snapshot &Module,
                                               const Symbol &Function) {
  std::vector<ObjectId> Found;
  for (ObjectId Id : Function.Body->References)
    if (const Symbol *Named = Module.find(Id, Side::Before);
        Named && !Named->Rules && !Named->IsInternal && !Named->IsConstant &&
        Module.find(Id, Side::After))
      Found.push_back(Id);
  return Found;
}

static const Code &bodyOf(const Snapshot &Module, ObjectId Id, Side When) {
  return *Module.find(Id, When)->Body;
}

Search::Search(const Snapshot &Module, const Subject &Called, ObjectId Function)
    : Known(constantsOf(Module, Function)),
      Outside(Module.layout(), Known, publicVariablesOf(Module, Called.Before)),
      Runs(Module, Called, Outside),
      Changed(findChanges(bodyOf(Module, Function, Side::Before),
                          bodyOf(Module, Function, Side::After))),
      Guides{
          Guide(bodyOf(Module, Function, Side::Before), Changed[0], Outside),
          Guide(bodyOf(Module, Function, Side::After), Changed[1], Outside)} {}

bool Search::hasJudgedChange() const {
  return Guides[0].hasJudgedChange() || Guides[1].hasJudgedChange();
}

bool Search::proves(const Input &Given) {
  Runs.Before.Watcher = Runs.After.Watcher = nullptr;
  std::optional<Mismatch> Found =
      Runs.run(Given, Fuel, /*ChecksAliasing=*/true).Found;
  bool IsProof = Found && Runs.isProof(*Found);
  Spent += Runs.cost();
  return IsProof;
}

Mismatch Search::replay(const Input &Counterexample) {
  return *Runs.run(Counterexample, Fuel, /*ChecksAliasing=*/true).Found;
}

/// Takes what the guides have seen of the latest run.
void Search::learn() {
  constexpr size_t MaxKept = 32, MaxCandidates = 300, MaxReachers = 24;
  auto Either = [&](bool Guide::*Flag) {
    return Guides[0].*Flag || Guides[1].*Flag;
  };
  bool IsNew = Either(&Guide::HasJudgedMore);
  bool Reaches = Either(&Guide::HasJudgedChange) &&
                 (IsNew || Reachers.size() < 4) &&
                 Reachers.size() < MaxReachers;
  if (!IsNew && !Reaches && Guides[0].Leads.empty() && Guides[1].Leads.empty())
    return;
  Input Fixed = Outside.fixed();
  Spent += Outside.draws().size();
  if (IsNew && Kept.size() < MaxKept)
    Kept.push_back(Fixed);
  for (Guide &Each : Guides)
    for (const Lead &New : Each.Leads)
      if (Candidates.size() < MaxCandidates ||
          Each.distance(New.Block) < Guide::Unreachable)
        Candidates.push_back({Fixed.with(New.Key, New.Instead),
                              New.IsEdgeCase ? nullptr : &Each, New.Block,
                              New.Tries});
  if (!Reaches || Outside.draws().empty())
    return;
  Reaching &New = Reachers.emplace_back(Reaching{Fixed});
  for (const Draw &Each : Outside.draws())
    New.Draws.emplace_back(Each.Key, Each.Type);
  for (const Guide &Each : Guides)
    for (uint32_t Origin : Each.Feeds)
      New.Feeds.push_back(New.Draws[Origin - 1]);
  for (const InputObject &Each : Outside.objects())
    New.Objects.push_back(Each.Key);
}

bool Search::attempt(const Input &Given) {
  Runs.Before.Watcher = Guides.data();
  Runs.After.Watcher = &Guides[1];
  for (Guide &Each : Guides)
    Each.beginRun();
  // It is slow, and mostly matters where pointers overlap.
  bool ChecksAliasing = Given.style().Overlap >= 50;
  Trial::Outcome Seen =
      Runs.run(Given, Attempts % 8 ? LittleFuel : Fuel, ChecksAliasing, [&] {
        for (Guide &Each : Guides)
          Each.agree();
      });
  ++Attempts;
  Spent += Runs.cost();
  if (Runs.Before.status() == Machine::Halted)
    Guides[0].avoid(Runs.Before.halt());
  if (Guides[0].HasEnteredChange || Guides[1].HasEnteredChange ||
      Seen.Obstacle == v1::OBSTACLE_UNSUPPORTED)
    ++Obstacles[Seen.Found ? v1::OBSTACLE_UNDEFINED_BEFORE : Seen.Obstacle];
  learn();
  if (Seen.Found)
    return proves(Given);

  // Code that a pass moves up often needs more of an object, in most runs.
  bool Enters = Guides[0].HasEnteredChange || Guides[1].HasEnteredChange;
  if (Enters && Tightenings <= 2 + Attempts / 8)
    if (std::optional<Input> Tight = Runs.tightened()) {
      ++Tightenings;
      Candidates.push_back({*Tight});
    }
  return false;
}

std::optional<Input> Search::followLead(unsigned MaxDistance) {
  constexpr unsigned NearBy = 5;
  auto Distance = [&](const Candidate &Each) {
    return Each.From ? Each.From->distance(Each.Block) + 2 * Each.Tries
                     : NearBy;
  };
  // Of equally good ones the latest, which has got furthest.
  auto Best = std::ranges::min_element(Candidates.rbegin(), Candidates.rend(),
                                       {}, Distance);
  if (Candidates.empty() || Distance(*Best) > MaxDistance)
    return std::nullopt;
  Spent += Candidates.size() / 16;
  Input Given = std::move(Best->Given);
  Candidates.erase(std::next(Best).base());
  return Given;
}

Input Search::mutate(const Reaching &From) {
  static constexpr Style Bold{
      .Zero = 5, .Constant = 25, .Boundary = 45, .Any = 15};
  Input Given = From.Given;
  do {
    bool IsFeed = !From.Feeds.empty() && Dice.percent(75);
    const auto &[Key, Type] = Dice.oneOf(IsFeed ? From.Feeds : From.Draws);
    Pick Instead;
    if (!Type.IsPointer)
      Instead.Bits = pickNumber(Dice, Type, Bold, Known);
    else if (!From.Objects.empty() && Dice.percent(75))
      Instead = {Pick::Pointer,
                 APInt(64, Dice.percent(50) ? 0 : 4 * Dice.below(8)),
                 Dice.oneOf(From.Objects)};
    Given.Changes.emplace_back(Key, std::move(Instead));
  } while (Dice.percent(45));
  return Given;
}

Input Search::next() {
  constexpr unsigned FirstSeeds = 2;
  if (Attempts >= FirstSeeds && Dice.percent(90))
    if (std::optional<Input> Near = followLead(Guide::Unreachable - 1))
      return *Near;
  if (!Reachers.empty() && Dice.percent(55))
    return mutate(Dice.oneOf(Reachers));
  if (Dice.percent(35))
    if (std::optional<Input> Far = followLead(UINT_MAX))
      return *Far;
  return {.Seed = NextSeed++};
}

Input Search::simplify(const Input &Counterexample) {
  proves(Counterexample);
  Input Simple = Outside.fixed();
  std::vector<Draw> Draws = Outside.draws();
  auto Try = [&](Input Simpler) {
    bool Works = proves(Simpler);
    if (Works)
      Simple = std::move(Simpler);
    return Works;
  };
  if (!proves(Simple))
    return Counterexample;
  constexpr size_t MaxDraws = 200;
  for (const Draw &Each : ArrayRef(Draws).take_front(MaxDraws)) {
    if (Each.Value.isNull() || Try(Simple.with(Each.Key, {})))
      continue;
    if (Each.Type.IsPointer)
      Try(Simple.with(Each.Key, {.Is = Pick::Pointer}));
    else if (!Each.Type.Format)
      Try(Simple.with(Each.Key, {.Bits = APInt(64, 1)}));
  }
  return Simple;
}

Search::Result Search::run(uint64_t Effort, std::vector<Input> &Useful) {
  uint64_t Size =
      Runs.Called.Before.Body->Ops.size() + Runs.Called.After.Body->Ops.size();
  uint64_t Budget = Effort * (150 + 4 * Size);
  LittleFuel = 500 + 2 * Size;
  Fuel = LittleFuel + std::min<uint64_t>(Budget / 8, 20 * LittleFuel);
  Dice = Random(Size);
  // Each change gets other seeds, after the tamest one.
  NextSeed = Useful.empty() ? 0 : Dice.below(1 << 20);

  // A change that no input has reached gets more.
  auto IsSpent = [&] {
    bool HasJudgedAll = Guides[0].hasJudgedAll() && Guides[1].hasJudgedAll();
    return Spent >=
           Budget * (HasJudgedAll ? 2 : 3 + 5 * !hasJudgedChange()) / 2;
  };
  for (size_t Old = 0; !IsSpent();) {
    Input Given = Old < Useful.size() ? Useful[Old++] : next();
    if (attempt(Given))
      return {simplify(Given)};
    // Without any input, each run is like the first.
    if (Outside.draws().empty() && !Runs.madeCalls() && Attempts > 3)
      break;
  }
  Useful = std::move(Kept);
  if (hasJudgedChange())
    return {};
  Obstacles[v1::OBSTACLE_UNSPECIFIED] = 0;
  const auto *Most = std::ranges::max_element(Obstacles);
  return {.Obstacle = *Most
                          ? static_cast<v1::Obstacle>(Most - Obstacles.begin())
                          : v1::OBSTACLE_NOT_REACHED};
}

} // namespace passblame::evaluator
