#include "storage/sql/InputHistory.h"

#include "storage/sql/Selection.h"
#include "support/text/EnumNames.h"
#include "support/text/Excerpt.h"

#include <algorithm>

namespace passblame {
namespace {

struct Outcome {
  std::string Path, Name, Subject, Command, Llvm, Reason;
  v1::Verdict Verdict;
  std::vector<std::string> Groups, Excused;
  int64_t Position, Variant;
  v1::Coverage Coverage;

  /// A step of a build that is no longer verified has to show, although its
  /// compiler is still watched.
  bool isChecked() const {
    return (Verdict == v1::VERDICT_CLEAN || Verdict == v1::VERDICT_FINDING) &&
           Coverage != v1::COVERAGE_FAILURES;
  }
};
using Outcomes = std::vector<Outcome>;

} // namespace

template <typename... Values>
static Outcomes readOutcomes(Session &Sql, const std::string &Condition,
                             const Values &...Each) {
  Query Rows(Sql,
             "SELECT entries.path, name, subject, command, llvm, reason, "
             "verdict, excused, position, variant, coverage, "
             "(SELECT group_concat(DISTINCT grp) FROM sightings "
             "WHERE sightings.job = entries.job) AS groups "
             "FROM entries LEFT JOIN jobs ON job = number WHERE " +
                 Condition,
             Each...);
  Outcomes All;
  while (Rows.executeStep())
    All.push_back({Rows.text("path"), Rows.text("name"), Rows.text("subject"),
                   Rows.text("command"), Rows.text("llvm"), Rows.text("reason"),
                   named<v1::Verdict>(Rows.text("verdict")),
                   Rows.list("groups"), Rows.list("excused"),
                   Rows.number("position"), Rows.number("variant"),
                   named<v1::Coverage>(Rows.text("coverage"))});
  return All;
}

static Outcomes atPath(Session &Sql, int64_t Sweep, const std::string &Name,
                       const std::string &Path) {
  return readOutcomes(Sql, "sweep = ? AND name = ? AND entries.path = ?", Sweep,
                      Name, Path);
}

/// Guesses where \p Old had the file that \p New has at Now.Path, if the corpus
/// has moved. Of the paths that are gone, it takes the longest common suffix.
static std::string formerPath(Session &Sql, int64_t Old, int64_t New,
                              const Outcome &Now) {
  std::string Best;
  ptrdiff_t Longest = 0;
  for (Query Gone(
           Sql,
           "SELECT path FROM entries WHERE sweep = ?1 AND name = ?3 EXCEPT "
           "SELECT path FROM entries WHERE sweep = ?2 AND name = ?3",
           Old, New, Now.Name);
       Gone.executeStep();) {
    std::string Path = Gone.text("path");
    auto Differs = std::mismatch(Path.rbegin(), Path.rend(), Now.Path.rbegin(),
                                 Now.Path.rend());
    ptrdiff_t Shared = Differs.first - Path.rbegin();
    if (Shared > Longest) {
      Best = Path;
      Longest = Shared;
    }
  }
  return Best;
}

/// Returns the entries that \p Old has for the input of \p Now.
static Outcomes ofSameInput(Session &Sql, int64_t Old, int64_t New,
                            const Outcome &Now) {
  Outcomes Found = atPath(Sql, Old, Now.Name, Now.Path);
  // A file that is renamed keeps its content.
  if (Found.empty() && !Now.Subject.empty())
    Found = readOutcomes(Sql, "sweep = ? AND subject = ?", Old, Now.Subject);
  if (Found.empty())
    Found = atPath(Sql, Old, Now.Name, formerPath(Sql, Old, New, Now));
  return Found;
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

static bool wasChecked(Session &Sql, const EarlierSweeps &Before, int64_t New,
                       const Outcome &Now) {
  for (const EarlierSweeps::Sweep &Old : Before.Sweeps) {
    Outcomes OfInput = ofSameInput(Sql, Old.Number, New, Now);
    Outcomes Same = withSameCommand(OfInput, Now);
    // If the input now has fewer checked entries, this new command has replaced
    // one that was checked.
    bool HasFewer = Same.empty() && !OfInput.empty() &&
                    countChecked(OfInput) >
                        countChecked(atPath(Sql, New, Now.Name, Now.Path));
    if (countChecked(Same) > 0 || HasFewer)
      return true;
    if (Old.IsAccepted && !OfInput.empty())
      break;
  }
  return false;
}

static EntryChange::Kind compareGroup(Session &Sql, const EarlierSweeps &Before,
                                      int64_t New, const Outcome &Now,
                                      const std::string &Group) {
  auto Has = [&](const Outcome &Was) {
    return std::ranges::count(Was.Groups, Group) &&
           !(Before.IgnoresExcused && std::ranges::count(Was.Excused, Group));
  };
  EntryChange::Kind Result = EntryChange::NewInput;
  for (const EarlierSweeps::Sweep &Old : Before.Sweeps) {
    Outcomes Then = ofSameInput(Sql, Old.Number, New, Now);
    if (Outcomes Same = withSameCommand(Then, Now); !Same.empty())
      Then = std::move(Same);
    auto WasClean = [](const Outcome &Was) {
      return Was.Verdict == v1::VERDICT_CLEAN;
    };
    if (countChecked(Then) == 0 && std::ranges::none_of(Then, WasClean))
      continue;
    bool HadIt = std::ranges::any_of(Then, Has);
    if (Old.IsAccepted)
      return HadIt ? EntryChange::Same : EntryChange::Worse;
    if (!HadIt)
      Result = EntryChange::Worse;
  }
  return Result;
}

std::vector<EntryChange> compareEntries(Session &Sql,
                                        const EarlierSweeps &Before,
                                        int64_t Sweep,
                                        std::optional<uint32_t> Shard) {
  v1::Sweep Planned;
  queryRow(Sql, "SELECT definition FROM sweeps WHERE number = ?", Sweep)
      .parse("definition", Planned);
  Outcomes Unclean =
      readOutcomes(Sql, "verdict != 'clean' AND " + inScope(Sweep, Shard));
  if (Planned.has_build())
    std::ranges::move(
        readOutcomes(Sql, "verdict = 'clean' AND coverage = 'failures' AND " +
                              inScope(Sweep, Shard)),
        std::back_inserter(Unclean));
  std::ranges::sort(Unclean, {}, [](const Outcome &Each) {
    return std::tie(Each.Path, Each.Variant);
  });
  std::vector<EntryChange> All;
  for (const Outcome &Now : Unclean) {
    v1::Regression Entry;
    Entry.set_path(Now.Path);
    Entry.set_command(Now.Command);
    Entry.set_verdict(Now.Verdict == v1::VERDICT_CLEAN ? v1::VERDICT_SKIPPED
                                                       : Now.Verdict);
    Entry.set_reason(firstLine(Now.Reason));
    if (!Now.isChecked())
      All.push_back({wasChecked(Sql, Before, Sweep, Now) ? EntryChange::Worse
                                                         : EntryChange::Same,
                     Entry, Now.Position, Now.Variant});
    for (const std::string &Group : Now.Groups) {
      Entry.set_group(Group);
      All.push_back({compareGroup(Sql, Before, Sweep, Now, Group), Entry,
                     Now.Position, Now.Variant});
    }
  }
  return All;
}

} // namespace passblame
