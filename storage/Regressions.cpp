#include "storage/Regressions.h"

#include "proto/Names.h"
#include "storage/Selection.h"

#include <algorithm>

namespace passblame {
namespace {

struct Outcome {
  std::string Path, Name, Subject, Command, Llvm, Reason;
  v1::Verdict Verdict;
  std::vector<std::string> Groups;

  bool isChecked() const {
    return Verdict == v1::VERDICT_CLEAN || Verdict == v1::VERDICT_FINDING;
  }
};
using Outcomes = std::vector<Outcome>;

} // namespace

static constexpr const char *SelectOutcomes =
    "SELECT entries.path, name, subject, command, llvm, reason, verdict, "
    "(SELECT group_concat(DISTINCT grp) FROM sightings "
    "WHERE sightings.job = entries.job) AS groups "
    "FROM entries LEFT JOIN jobs ON job = number WHERE ";

static Outcomes readOutcomes(Query Rows) {
  Outcomes All;
  while (Rows.executeStep())
    All.push_back({Rows.text("path"), Rows.text("name"), Rows.text("subject"),
                   Rows.text("command"), Rows.text("llvm"), Rows.text("reason"),
                   named<v1::Verdict>(Rows.text("verdict")),
                   Rows.list("groups")});
  return All;
}

/// The entries that \p Sweep has for the input of \p Now. The corpus may have
/// moved, or the input may have been renamed.
static Outcomes ofSameInput(Session &Sql, int64_t Sweep, const Outcome &Now) {
  for (auto [Condition, Value] :
       {std::pair{"sweep = ? AND entries.path = ?", &Now.Path},
        {"sweep = ? AND name = ?", &Now.Name},
        {"sweep = ? AND subject = ?", &Now.Subject}}) {
    if (Value->empty())
      continue;
    Outcomes Found = readOutcomes(
        Query(Sql, SelectOutcomes + std::string(Condition), Sweep, *Value));
    if (!Found.empty())
      return Found;
  }
  return {};
}

/// An entry that had no job does not say which LLVM it was meant for.
static Outcomes withSameCommand(Outcomes OfInput, const Outcome &Now) {
  std::erase_if(OfInput, [&](const Outcome &Was) {
    return Was.Command != Now.Command ||
           (Was.Llvm != Now.Llvm && !Was.Llvm.empty() && !Now.Llvm.empty());
  });
  return OfInput;
}

static auto countChecked(const Outcomes &All) {
  return std::ranges::count_if(All, &Outcome::isChecked);
}

static bool wasChecked(Session &Sql, int64_t Old, int64_t New,
                       const Outcome &Now) {
  Outcomes OfInput = ofSameInput(Sql, Old, Now);
  if (countChecked(OfInput) == 0)
    return false;
  if (Outcomes Same = withSameCommand(OfInput, Now); !Same.empty())
    return countChecked(Same) > 0;
  // A new command has taken the place of another, unless all those are left.
  return countChecked(OfInput) > countChecked(ofSameInput(Sql, New, Now));
}

/// The first of the earlier sweeps that has checked the input decides.
static std::vector<std::string> gainedGroups(Session &Sql,
                                             std::span<const int64_t> Earlier,
                                             const Outcome &Now) {
  for (int64_t Old : Earlier) {
    Outcomes Before = ofSameInput(Sql, Old, Now);
    if (Outcomes Same = withSameCommand(Before, Now); !Same.empty())
      Before = std::move(Same);
    if (countChecked(Before) == 0)
      continue;
    std::vector<std::string> Gained = Now.Groups;
    for (const Outcome &Was : Before)
      for (const std::string &Group : Was.Groups)
        std::erase(Gained, Group);
    return Gained;
  }
  return {};
}

std::vector<v1::Regression> findRegressions(Session &Sql,
                                            std::span<const int64_t> Earlier,
                                            int64_t New,
                                            std::optional<uint32_t> Shard) {
  std::vector<v1::Regression> Found;
  for (const Outcome &Now :
       readOutcomes(Query(Sql, SelectOutcomes + ("verdict != 'clean' AND " +
                                                 inScope(New, Shard))))) {
    v1::Regression Worse;
    Worse.set_path(Now.Path);
    Worse.set_command(Now.Command);
    Worse.set_verdict(Now.Verdict);
    Worse.set_reason(Now.Reason.substr(0, Now.Reason.find('\n')));
    if (Now.isChecked())
      for (const std::string &Group : gainedGroups(Sql, Earlier, Now))
        Found.emplace_back(Worse).set_group(Group);
    else if (std::ranges::any_of(Earlier, [&](int64_t Old) {
               return wasChecked(Sql, Old, New, Now);
             }))
      Found.push_back(Worse);
  }
  std::ranges::sort(Found, {}, [](const v1::Regression &Each) {
    return std::tie(Each.path(), Each.command(), Each.group());
  });
  return Found;
}

} // namespace passblame
