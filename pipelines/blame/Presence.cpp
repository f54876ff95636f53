#include "pipelines/blame/Presence.h"

#include "pipelines/blame/Symptom.h"
#include "support/Findings.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

/// A run does not get past most failures, and one finding hides the others of
/// its function.
static bool mayHide(const v1::Finding &Found, const v1::Finding &Wanted) {
  if (isFromListener(Found) || isFromListener(Wanted))
    return false;
  bool EndsRun = Found.kind() != v1::FINDING_KIND_DEBUG_VARIANCE &&
                 Found.kind() != v1::FINDING_KIND_MACHINE_VERIFIER &&
                 !isRegression(Found);
  return EndsRun || Found.function() == Wanted.function();
}

static v1::Presence presence(const v1::Finding &Wanted,
                             const v1::Report &Result, bool InAnyFunction) {
  bool IsHidden = Result.incomplete() || !Result.error().empty();
  for (v1::Finding Other : Result.findings()) {
    if (InAnyFunction)
      Other.set_function(Wanted.function());
    if (isSameBug(Symptom(Other), Symptom(Wanted), Across::Versions))
      return v1::PRESENCE_FOUND;
    IsHidden |= mayHide(Other, Wanted);
  }
  return IsHidden ? v1::PRESENCE_UNKNOWN : v1::PRESENCE_ABSENT;
}

v1::Comparison::Row follow(const v1::Finding &Wanted,
                           std::span<const v1::Report> Results,
                           bool InAnyFunction) {
  v1::Comparison::Row Row;
  *Row.mutable_finding() = Wanted;
  std::vector<std::string> Seen, Changes;
  v1::Presence Before = v1::PRESENCE_UNKNOWN;
  for (const v1::Report &Result : Results) {
    v1::Presence Now = presence(Wanted, Result, InAnyFunction);
    Row.add_presence(Now);
    if (Before == v1::PRESENCE_ABSENT && Now == v1::PRESENCE_FOUND) {
      Changes.push_back("new in " + Result.llvm());
      if (Seen.empty())
        Row.set_new_in(Result.llvm());
    } else if (Before == v1::PRESENCE_FOUND && Now == v1::PRESENCE_ABSENT) {
      Changes.push_back("fixed in " + Result.llvm());
      Row.set_fixed_in(Result.llvm());
    }
    if (Now == v1::PRESENCE_FOUND) {
      Seen.push_back(Result.llvm());
      Row.clear_fixed_in();
    }
    Before = Now;
  }

  if (!Changes.empty())
    Row.set_summary(fmt::format("{}", fmt::join(Changes, ", ")));
  else if (Seen.empty())
    Row.set_summary("not seen");
  else if (Seen.size() == Results.size() && Seen.size() > 1)
    Row.set_summary(Seen.size() == 2 ? "in both" : "in all");
  else
    Row.set_summary(fmt::format("seen in {}", fmt::join(Seen, ", ")));
  return Row;
}

} // namespace passblame
