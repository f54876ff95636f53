#include "pipelines/linked/evaluator/judge/Guide.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace passblame::evaluator {

Guide::Guide(const Code &Watched, Changes Changed, const World &Outside)
    : Watched(Watched), Changed(std::move(Changed)), Outside(Outside),
      Judged(Watched.blocks()), Entered(Watched.blocks()) {}

void Guide::beginRun() {
  ++Run;
  Current = 0;
  Entered.reset();
  Pending.clear();
  Leads.clear();
  Feeds.clear();
  HasEnteredChange = HasJudgedChange = HasJudgedMore = false;
}

void Guide::agree() {
  for (unsigned Block : Pending) {
    HasJudgedChange |= Changed.Blocks[Block];
    HasJudgedMore |= !Judged[Block];
    if (Changed.Blocks[Block] && !Judged[Block])
      Distances.clear();
    Judged.set(Block);
  }
  Pending.clear();
}

unsigned Guide::distance(unsigned Block) {
  if (!Distances.empty())
    return Distances[Block];
  if (Predecessors.empty()) {
    Predecessors.resize(Watched.blocks());
    for (unsigned N = 0; N < Watched.blocks(); ++N)
      if (const Op &Last = Watched.block(N).back(); Last.isTerminator())
        for (int64_t Next : Last.Numbers)
          Predecessors[Next].push_back(N);
  }
  Distances.assign(Watched.blocks(), Unreachable);
  SmallVector<unsigned, 32> Queue;
  auto Reach = [&](unsigned N, unsigned Distance) {
    if (Distances[N] != Unreachable)
      return;
    Distances[N] = std::min(Distance, Unreachable - 1);
    Queue.push_back(N);
  };
  for (unsigned N : Changed.Blocks.set_bits())
    if (!Judged[N])
      Reach(N, 0);
  for (size_t Done = 0; Done < Queue.size(); ++Done) {
    unsigned N = Queue[Done];
    for (unsigned Earlier : Predecessors[N])
      Reach(Earlier, Distances[N] + 1);
  }
  return Distances[Block];
}

Guide::Goal *Guide::pursue(Goal &Aim) {
  constexpr unsigned MaxTries = 6;
  if (Aim.Tries >= MaxTries || std::exchange(Aim.LastRun, Run) == Run)
    return nullptr;
  ++Aim.Tries;
  return &Aim;
}

/// \p From was computed from a draw in some way, so each try guesses another.
void Guide::suggest(const Lane &From, const APInt &To, unsigned Tries,
                    unsigned Block) {
  const Draw &Source = Outside.draws()[From.Origin - 1];
  if (Source.Type.Format)
    return;
  unsigned Width = Source.Type.Width;
  APInt Old = Source.Value.Bits, Is = From.Bits.sextOrTrunc(Width);
  APInt Wanted = To.sextOrTrunc(Width);
  APInt New = Old + (Wanted - Is);
  if (Is != Old || Tries > 2) {
    Random Dice = Outside.dice(mix(Source.Key, Tries));
    // A test of some bits is taken the other way by flipping them all.
    std::array Guesses{Is.isZero() ? ~Old : Old ^ Is ^ Wanted, New,
                       APInt(64, Dice.below(2) ? Dice.below(80) : Dice.next())
                           .trunc(std::min(Width, 64U))};
    New = Guesses[(Tries - 1) % Guesses.size()];
  }
  if (!Source.Type.IsPointer || New.isZero())
    Leads.push_back({Source.Key, {.Bits = New}, Block, Tries});
}

void Guide::suggestPointer(const Lane &From, const Lane &Other,
                           unsigned Tries) {
  const Draw &Source = Outside.draws()[From.Origin - 1];
  Pick Instead{.Is = Pick::Pointer, .Bits = APInt(64, 0)};
  if (!Source.Type.IsPointer)
    Instead = {.Bits = APInt(64, Outside.dice(Tries).below(8))};
  else if (From.Bits != Other.Bits && !Other.Object)
    Instead = {.Bits = Other.Bits};
  else if (spaceOf(Other.Object) == Space::Symbol && From.Bits != Other.Bits)
    Instead.Target = Other.Object;
  else if (spaceOf(Other.Object) == Space::Input &&
           (From.Bits != Other.Bits || Tries % 2)) {
    Instead.Target = Outside.objects()[indexOf(Other.Object)].Key;
    Instead.Bits = Other.offset() + (From.Bits == Other.Bits ? 8 * Tries : 0);
  }
  Leads.push_back({Source.Key, Instead, Current, Tries});
}

void Guide::compares(const Op &At, const Lane &A, const Lane &B,
                     bool IsChanged) {
  if (!A.isDefined() || !B.isDefined())
    return;
  enum { False = 1, True = 2, Equal = 4 };
  auto Test = static_cast<CmpInst::Predicate>(
      At.Opcode == Instruction::ICmp ? At.Kind : unsigned{CmpInst::ICMP_EQ});
  bool Holds = ICmpInst::compare(A.Bits, B.Bits, Test);
  Goal &Aim = Goals[&At];
  Aim.Outcomes |= (Holds ? True : False) | (A.Bits == B.Bits ? Equal : 0);
  bool WantsOther = !(Aim.Outcomes & (Holds ? False : True));
  bool WantsEqual = IsChanged && !(Aim.Outcomes & Equal);
  if ((!A.Origin && !B.Origin) || (!WantsOther && !WantsEqual) || !pursue(Aim))
    return;

  bool MovesFirst = A.Origin && (!B.Origin || Aim.Tries % 2);
  const Lane &Moved = MovesFirst ? A : B, &Kept = MovesFirst ? B : A;
  if (At.Operands[0].Type->front().IsPointer)
    return suggestPointer(Moved, Kept, Aim.Tries);
  for (int Step : {0, 1, -1}) {
    APInt To = Kept.Bits + Step;
    bool WouldHold = MovesFirst ? ICmpInst::compare(To, B.Bits, Test)
                                : ICmpInst::compare(A.Bits, To, Test);
    if (!WantsOther || WouldHold != Holds)
      return suggest(Moved, To, Aim.Tries, Current);
  }
}

/// Suggests the operands with which a changed instruction may break its flags.
void Guide::strains(const Machine &In, const Op &At) {
  bool IsSigned =
      At.Has.NoSignedWrap || At.Has.IsNonNegative || At.Has.HasSameSign;
  bool HasFlags =
      IsSigned || At.Has.NoUnsignedWrap || At.Has.IsExact || At.Has.IsDisjoint;
  if (!HasFlags || At.Opcode == Instruction::GetElementPtr || !EdgeCasesLeft)
    return;

  Goal &Aim = Strained[&At];
  size_t First = Leads.size();
  for (const Operand &Each : At.Operands) {
    const Lane &Value = In.value(Each).front();
    if (!Value.isDefined() || !Value.Origin || Aim.Tries >= 2 ||
        (First == Leads.size() && !pursue(Aim)))
      continue;
    unsigned Width = Value.width();
    for (const APInt &Edge :
         {IsSigned ? APInt::getSignedMaxValue(Width) : APInt::getAllOnes(Width),
          IsSigned ? APInt::getSignedMinValue(Width) : APInt(Width, 0)})
      suggest(Value, Edge, 3 - Aim.Tries, Current);
  }
  markEdgeCases(First);
}

void Guide::markEdgeCases(size_t First) {
  for (Lead &Each : drop_begin(Leads, First)) {
    Each.IsEdgeCase = EdgeCasesLeft > 0;
    EdgeCasesLeft -= Each.IsEdgeCase;
  }
}

void Guide::switches(const Machine &In, const Op &At, bool IsWatched) {
  const Lane &Condition = In.value(At.Operands[0]).front();
  Goal &Aim = Goals[&At];
  if (!Condition.isDefined() || !Condition.Origin || Aim.Tries >= 2 ||
      !pursue(Aim))
    return;
  constexpr size_t InCallee = 3;
  for (size_t Case = 0; Case < At.Operands.size(); ++Case) {
    if (IsWatched ? Judged[At.Numbers[Case]] : Case > InCallee)
      continue;
    // One of the neighbours of a case is likely to lead to the default.
    APInt To = In.value(At.Operands[Case ? Case : At.Operands.size() - 1])
                   .front()
                   .Bits;
    suggest(Condition, Case ? To : To + Aim.Tries, Aim.Tries + 1,
            IsWatched ? At.Numbers[Case] : Current);
  }
}

void Guide::decides(const Op &At, const Lane &Decision) {
  if (Goal *Aim = pursue(Goals[&At]); Aim && Aim->Tries <= 2)
    Leads.push_back({Outside.draws()[Decision.Origin - 1].Key,
                     {.Bits = ~Decision.Bits},
                     Current,
                     Aim->Tries});
}

void Guide::avoid(const Halt &Why) {
  if (!Why.Culprit || !Why.Culprit->isDefined() || !Why.Culprit->Origin)
    return;
  Goal *Aim = pursue(Halts[uint64_t{Why.At.Function} << 32 | Why.At.Index]);
  if (!Aim)
    return;
  const Draw &Source = Outside.draws()[Why.Culprit->Origin - 1];
  Pick Instead{.Bits = APInt(64, Source.Value.Bits.isZero() ? Aim->Tries
                                                            : Aim->Tries - 1)};
  if (Source.Type.IsPointer ||
      (Why.WantsPointer && Source.Picked.Is != Pick::Pointer))
    Instead = {.Is = Pick::Pointer};
  Leads.push_back({Source.Key, Instead, Current, Aim->Tries});
}

void Guide::executes(const Machine &In, const Op &Next) {
  bool IsWatched = &In.code() == &Watched;
  bool IsChanged = IsWatched && Changed.Ops[&Next - Watched.Ops.data()];
  if (IsWatched) {
    Current = Next.Block;
    if (!Entered[Current]) {
      Entered.set(Current);
      Pending.push_back(Current);
      HasEnteredChange |= Changed.Blocks[Current];
    }
  }
  constexpr size_t MaxFeeds = 32;
  if (IsChanged && Next.Opcode != Instruction::PHI && Feeds.size() < MaxFeeds)
    for (const Operand &Each : Next.Operands)
      for (const Lane &Part : In.value(Each))
        if (Part.isDefined() && Part.Origin &&
            !is_contained(Feeds, Part.Origin))
          Feeds.push_back(Part.Origin);

  auto First = [&](unsigned N) -> const Lane & {
    return In.value(Next.Operands[N]).front();
  };
  bool TestsBit = Next.Opcode == Instruction::Select ||
                  (Next.Opcode == Instruction::Br && !Next.Operands.empty());
  if (IsChanged && !In.isStrict())
    strains(In, Next);
  size_t Earlier = Leads.size();
  if (Next.Opcode == Instruction::ICmp)
    compares(Next, First(0), First(1), IsChanged);
  else if (Next.Opcode == Instruction::Switch)
    switches(In, Next, IsWatched);
  else if (TestsBit && First(0).Origin)
    compares(Next, First(0), Lane::of(1, 0), false);
  if (IsChanged && Next.Opcode == Instruction::ICmp)
    markEdgeCases(Earlier);
}

} // namespace passblame::evaluator
