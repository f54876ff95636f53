#include "client/searches/regress/Steps.h"

#include "support/Findings.h"

#include <absl/strings/ascii.h>
#include <algorithm>

namespace passblame {

using Indexes = std::vector<size_t>;

uint64_t keyOf(const v1::ListedPass &Pass) {
  std::string Name = absl::AsciiStrToLower(passName(Pass));
  std::erase(Name, '-');
  return std::hash<std::string>()(Name) + Pass.stage();
}

Steps::Steps(v1::Measurement Taken) : Listed(std::move(Taken)) {
  for (uint32_t Index = 0; const std::string &Name : Listed.functions())
    Functions[Name] = Index++;
  while (InOptimizer < size() && pass(InOptimizer).stage() == v1::TOOL_OPT)
    ++InOptimizer;
}

unsigned Steps::limitFor(size_t Count) const {
  while (Count && isRequired(Count - 1))
    --Count;
  return Count ? (*this)[Count - 1].number() : 0;
}

bool Steps::hasRequiredChange(const std::string &Function) const {
  // This inliner runs first anyway, and leaves nothing to do for a second run.
  for (size_t I = 0; I < InOptimizer; ++I)
    if (isRequired(I) && pass(I).pass() != "always-inline" &&
        (Function.empty() || sizeAfter(I, Function)))
      return true;
  return false;
}

void Steps::skipFirst(size_t Count, v1::Measuring &How) const {
  How.set_skip(limitFor(Count));
  for (unsigned Adaptor : Listed.adaptors())
    if (Adaptor <= How.skip())
      How.add_keep(Adaptor);
}

std::string Steps::function(size_t Index) const {
  const auto &Unit = (*this)[Index].functions();
  return Unit.empty() ? "" : Listed.functions(static_cast<int>(Unit[0]));
}

Indexes Steps::seenBy(const std::string &Function) const {
  auto Known = Functions.find(Function);
  Indexes Seen;
  for (size_t I = 0; I < size(); ++I)
    if (const auto &Unit = (*this)[I].functions();
        Unit.empty() ||
        (Known != Functions.end() && std::ranges::count(Unit, Known->second)))
      Seen.push_back(I);
  return Seen;
}

uint32_t Steps::firstSize(const std::string &Function) const {
  return Listed.first_sizes().contains(Function)
             ? Listed.first_sizes().at(Function)
             : 0;
}

std::optional<uint32_t> Steps::sizeAfter(size_t Index,
                                         const std::string &Function) const {
  auto Known = Functions.find(Function);
  const auto &Sizes = (*this)[Index].sizes();
  if (Known == Functions.end() || !Sizes.contains(Known->second))
    return std::nullopt;
  return Sizes.at(Known->second);
}

v1::Finding Steps::site(size_t Index) const {
  const v1::Measurement::Step &Step = (*this)[Index];
  v1::Finding Site;
  Site.set_execution(Step.execution());
  for (size_t Earlier : seenBy(function(Index)))
    if (Earlier <= Index && (*this)[Earlier].pass() == Step.pass())
      Site.set_occurrence(Site.occurrence() + 1);
  if (Step.number()) {
    Site.set_opt_bisect_limit(Step.number());
    Site.set_bisect_offset(Index < InOptimizer ? 0 : limitFor(InOptimizer));
  }
  return Site;
}

std::vector<Side> Steps::alignWith(const Indexes &Own, const Steps &Other,
                                   const Indexes &Others) const {
  auto Keys = [](const Steps &Run, const Indexes &Chosen) {
    std::vector<uint64_t> All;
    for (size_t Index : Chosen)
      All.push_back(keyOf(Run.pass(Index)) ^ Run[Index].functions().empty());
    return All;
  };
  return align(Keys(*this, Own), Keys(Other, Others));
}

/// Places \p Index, which is among \p Own, among \p Others. A step without a
/// counterpart goes right after the last one that has one, or else to \p Start.
static Place placeAmong(const Steps &From, const Indexes &Own, size_t Index,
                        const Steps &To, const Indexes &Others, size_t Start) {
  auto Left = Own.begin(), Right = Others.begin();
  for (Side Next : From.alignWith(Own, To, Others)) {
    if (Next != Side::Right && *Left++ == Index)
      return Next == Side::Both ? Place{*Right, true} : Place{Start};
    if (Next == Side::Both)
      Start = *Right + 1;
    if (Next != Side::Left)
      ++Right;
  }
  return {Start};
}

static Indexes outsideLoops(const Steps &Run, const std::string &Function) {
  Indexes Seen = Run.seenBy(Function);
  std::erase_if(Seen, [&](size_t I) {
    return I >= Run.inOptimizer() || Run[I].is_on_loop() || Run.isRequired(I);
  });
  return Seen;
}

/// A loop pipeline runs its passes on one loop after the other. Returns those
/// rounds for the pipeline whose first step is \p Start.
static std::vector<Indexes> roundsFrom(const Steps &Run, size_t Start) {
  std::vector<Indexes> Rounds;
  for (size_t I = Start; I < Run.size() && Run[I].is_on_loop(); ++I) {
    if (Run[I].pass() == Run[Start].pass())
      Rounds.emplace_back();
    Rounds.back().push_back(I);
  }
  return Rounds;
}

/// Earlier loops may be gone or copied by now, but the later ones are still as
/// they were. So loops are counted from the last.
static Place placeInLoops(const Steps &From, size_t Index, const Steps &To) {
  size_t First = Index;
  while (First > 0 && From[First - 1].is_on_loop())
    --First;
  size_t Start = First ? placeOf(From, First - 1, To).after() : 0;
  std::vector<Indexes> Own = roundsFrom(From, First),
                       Others = roundsFrom(To, Start);
  if (Others.empty())
    return {Start};
  while (Own.back().front() > Index) {
    Own.pop_back();
    if (Others.size() > 1)
      Others.pop_back();
  }
  return placeAmong(From, Own.back(), Index, To, Others.back(),
                    Others.back().front());
}

Place placeOf(const Steps &From, size_t Index, const Steps &To) {
  if (From[Index].is_on_loop())
    return placeInLoops(From, Index, To);
  std::string Function = From.function(Index);
  return placeAmong(From, outsideLoops(From, Function), Index, To,
                    outsideLoops(To, Function), 0);
}

} // namespace passblame
