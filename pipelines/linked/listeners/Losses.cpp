#include "pipelines/linked/listeners/Losses.h"

#include "pipelines/blame/Diff.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/listeners/TrackedCode.h"

using namespace llvm;

namespace passblame {

static Debug shownFor(v1::FindingKind Kind) {
  return Kind == v1::FINDING_KIND_DEBUG_LOSS ? Debug::Shown : Debug::Hidden;
}

bool Losses::focus(const Execution &Next, const Function &F) {
  auto IsHere = [&](const v1::Failure &Earlier) {
    return Earlier.finding().execution() == Next.Ordinal &&
           Earlier.finding().function() == nameOf(F);
  };
  if (none_of(Tracker.spec().focus(), IsHere))
    return false;
  if (std::exchange(FocusedAt, Next.Ordinal) != Next.Ordinal)
    Before.clear();
  Before[nameOf(F)] = TrackedCode(Tracker, nameOf(F)).list(shownFor(Kind));
  return true;
}

void Losses::add(const Execution &At, const Function &F,
                 const std::string &Symptom,
                 function_ref<std::string()> Detail) {
  constexpr int MaxAffected = 20;
  std::string Name = nameOf(F);
  auto [Entry, IsFirst] = Found.try_emplace({At.Name.Label.str(), Symptom});
  v1::Finding &Finding = Entry->second;
  if (IsFirst) {
    Finding = Tracker.site(At);
    Finding.set_kind(Kind);
    Finding.set_function(Name);
    Finding.set_message(Tracker.spec().focus().empty()
                            ? Symptom
                            : excerpt(Symptom + "\n" + Detail()));
    if (FocusedAt == At.Ordinal && Before.contains(Name)) {
      TrackedCode Now(Tracker, Name);
      // IR and its machine code have no lines in common, so they get no diff.
      bool WasMachineCode = !Before[Name].text().starts_with("define");
      if (WasMachineCode == Now.isMachineCode())
        Finding.set_diff(diff(Before[Name], Now.list(shownFor(Kind))));
    }
  } else if (Name != Finding.function() &&
             Finding.affected_functions_size() < MaxAffected &&
             !is_contained(Finding.affected_functions(), Name)) {
    Finding.add_affected_functions(Name);
  }
  Finding.set_losses(Finding.losses() + 1);
}

void Losses::report(v1::RunResult &Result) const {
  for (const auto &[Key, Finding] : Found)
    *Result.add_findings() = Finding;
}

} // namespace passblame
