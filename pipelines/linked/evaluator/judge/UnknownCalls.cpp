#include "pipelines/linked/evaluator/judge/UnknownCalls.h"

#include "pipelines/linked/evaluator/judge/Refinement.h"

using namespace llvm;

namespace passblame::evaluator {

/// Makes the bytes at \p Address those of a \p Content of the input.
static void overwrite(Machine &In, const Lane &Address, int64_t Size,
                      uint32_t Content) {
  Object *Of = In.access(Address, Size, 1, ModRefInfo::Mod);
  if (!Of)
    return;
  SmallVector<Cell, 64> Bytes;
  for (int64_t N = 0; N < Size; ++N)
    Bytes.push_back(Cell::unread(Content, N));
  In.memory().write(*Of, Address.offset(), Bytes);
}

/// Returns how many bytes a call may write at \p Address. That must not tell
/// more about the size of an input's object than the code itself does.
static int64_t writableBytes(Machine &In, const Lane &Address) {
  constexpr int64_t OfOwn = 256, OfShared = 32;
  const Object *Of =
      Address.isSure() ? In.memory().find(Address.Object) : nullptr;
  if (!Of || Of->IsDead || !Of->contains(Address.offset(), 1) ||
      !In.mayAccess(Address, *Of, ModRefInfo::Mod))
    return 0;
  if (!Of->IsShared)
    return std::min(Of->End - Address.offset(), OfOwn);
  int64_t Offset = Address.offset() - Of->Start;
  return Offset < Of->Used.Begin
             ? 0
             : std::clamp<int64_t>(Of->Used.End - Offset, 0, OfShared);
}

static bool holdsUndef(Machine &In, const Lane &Address) {
  Cell First;
  In.memory().read(*In.memory().find(Address.Object), Address.offset(), First);
  return First.MayBeUndef;
}

/// Gives \p Result the size that the call's allocsize attribute says.
static void limitSize(Machine &In, const Call &Made, const Lane &Result) {
  const CallRules &Site = Made.rules().Site, &Callee = Made.rules().Callee;
  ArrayRef<unsigned> Factors =
      (Site.SizeParameters.empty() ? Callee : Site).SizeParameters;
  Object *Of = In.memory().find(Result.Object);
  if (Factors.empty() || !Of)
    return;
  uint64_t Size = 1;
  for (unsigned N : Factors)
    Size =
        SaturatingMultiply(Size, Made.Arguments[N][0].Bits.getLimitedValue());
  if (!Of->contains(Of->Start, Size)) {
    In.giveUp(v1::OBSTACLE_UNSUPPORTED);
    return;
  }
  Of->Begin = Of->Start;
  Of->End = Of->Start + static_cast<int64_t>(Size);
  Of->use(Of->Start, Size, 1);
}

void UnknownCalls::writeArguments(Machine &Before, Machine *After,
                                  const Content &Writer) {
  const Call &Made = Before.call();
  BothRules Rules = Made.rules();
  if (!isModSet(Rules.effects().getModRef(IRMemLocation::ArgMem)))
    return;
  for (auto [N, Argument] : enumerate(Made.Arguments)) {
    if (Argument.size() != 1 ||
        !Made.Site->Operands[N].Type->front().IsPointer || Rules.byValSize(N) ||
        !isModSet(Rules.access(N)))
      continue;
    Content New = Writer;
    New.Key = mix(Writer.Key, N);
    int64_t Size = writableBytes(Before, Argument[0]);
    // LLVM may know that a library function leaves its argument as it is.
    if (Size && Made.isKnownToLlvm() && !holdsUndef(Before, Argument[0]))
      continue;
    // What a call leaves in a local is often needed to get any further.
    if (!Size || (spaceOf(Argument[0].Object) != Space::Local &&
                  !Outside.dice(New.Key).percent(30)))
      continue;
    New.Argument = N;
    uint32_t Written = Outside.addContent(New);
    overwrite(Before, Argument[0], Size, Written);
    if (!After)
      continue;
    const Call &Other = After->call();
    if (!isModSet(Other.rules().access(N)) && !Other.isKnownToLlvm())
      After->undefined(
          "passes a pointer as `readonly` to a function that writes it");
    else
      overwrite(*After, Other.Arguments[N][0], Size, Written);
  }
}

/// The memory that was used last is the most likely to be read again.
void UnknownCalls::writeElsewhere(Machine &Before, Machine *After,
                                  const Content &Writer) {
  if (!Before.LastShared || Before.call().isKnownToLlvm() ||
      !Outside.dice(Writer.Key + 1).percent(20) ||
      !isModSet(
          Before.call().rules().effects().getModRef(IRMemLocation::Other)))
    return;
  auto [Address, Size] = *Before.LastShared;
  Address.Basis = 0;
  int64_t Count =
      std::min(writableBytes(Before, Address), static_cast<int64_t>(Size));
  if (!Count || !isPublic(*Before.memory().find(Address.Object), Outside))
    return;
  Content New = Writer;
  New.Address = Address;
  uint32_t Written = Outside.addContent(New);
  overwrite(Before, Address, Count, Written);
  if (After)
    overwrite(*After, Address, Count, Written);
}

bool UnknownCalls::unwinds(Machine &Before, uint64_t Key, Place Where) {
  if (!Before.callMayUnwind())
    return false;
  bool NeverReturns = Before.call().rules().has(&CallRules::NoReturn);
  bool IsCaught = Before.isInInvoke();
  Where.Is = Place::Unwinding;
  unsigned Chance = NeverReturns ? 80 : 5;
  if (!IsCaught && !Outside.dice(Key + 2).percent(1))
    return false;
  Lane Decision =
      Outside.draw(mix(Key, Place::Unwinding), Field{.Width = 1},
                   {.Where = Where, .Percent = IsCaught ? Chance : 100});
  if (Before.Watcher)
    Before.Watcher->decides(*Before.call().Site, Decision);
  return Decision.Bits.isOne();
}

Lanes UnknownCalls::result(const Call &Made, uint64_t Key, Place Where) {
  BothRules Rules = Made.rules();
  Visibility Seen{.ToPointers = Rules.Site.SizeParameters.empty() &&
                                Rules.Callee.SizeParameters.empty()};
  if (Rules.Site.Result.IsNoAlias || Rules.Callee.Result.IsNoAlias)
    Seen = {false, false, false, false};
  return Outside.draw(Key, *Made.Site->Result.Type,
                      {Where, &Rules.Site.Result, &Rules.Callee.Result, Seen});
}

bool UnknownCalls::answer(Machine &Before, Machine *After) {
  const Call &Made = Before.call();
  BothRules Rules = Made.rules();
  // All pointers from the input count as one function.
  ObjectId Callee = Made.Callee ? Made.Callee->Id : 0;
  unsigned Count = ++Counts[Callee];
  uint64_t Key = mix(mix(Place::Result, Callee), Count);
  Place Where{Place::Result, Callee, Count};
  bool Unwinds = unwinds(Before, Key, Where);
  if (!Unwinds && Rules.has(&CallRules::NoReturn))
    return false;

  if (Unwinds && !ExceptionType) {
    SmallVector<ObjectId> Types = Before.caughtTypes();
    Types.push_back(0);
    ExceptionType = Outside.dice(Key + 3).oneOf(Types);
  }

  Content Writer{.Key = Key, .Owner = Callee, .Call = Count};
  writeArguments(Before, After, Writer);
  writeElsewhere(Before, After, Writer);
  std::optional<unsigned> Returned;
  for (unsigned N = 0; N < Made.Arguments.size(); ++N) {
    if (Rules.has(N, &ValueRules::IsReturned))
      Returned = N;
    if (!Rules.initialized(N).empty())
      Before.giveUp(v1::OBSTACLE_UNSUPPORTED);
  }
  Lanes Value = Unwinds || Returned ? Lanes() : result(Made, Key, Where);
  for (Machine *Each : {After, &Before}) {
    if (Each && Value.size() == 1)
      limitSize(*Each, Made, Value[0]);
    if (!Each || Each->status() != Machine::AtCall)
      continue;
    if (Unwinds)
      Each->unwindFromCall(*ExceptionType);
    else
      Each->returnFromCall(Returned ? Each->call().Arguments[*Returned]
                                    : Value);
  }
  return true;
}

} // namespace passblame::evaluator
