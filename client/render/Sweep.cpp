#include "client/render/Sweep.h"

#include "client/render/Lists.h"
#include "client/render/Report.h"
#include "proto/Names.h"

#include <algorithm>
#include <fmt/format.h>

namespace passblame {

using Words = std::vector<std::string>;

std::string standing(const v1::Group &Group) {
  bool IsGone = Group.change() == v1::CHANGE_FIXED ||
                Group.change() == v1::CHANGE_UNCONFIRMED;
  return Group.known() && !IsGone ? "known"
         : Group.change()         ? spell(Group.change())
                                  : "";
}

std::string headline(const v1::Group &Group) {
  const v1::Finding &Example = Group.example().finding();
  return passName(Example) + " " + offence(Example.kind());
}

std::string extent(const v1::Group &Group) {
  return count(Group.count(), "finding", "findings") + " in " +
         count(Group.modules(), "module", "modules");
}

std::string headline(const v1::SweepReport &Report) {
  std::map<std::string, size_t> Counts;
  for (const v1::Group &Group : Report.groups())
    ++Counts[standing(Group)];
  Words Parts;
  bool IsGated = Report.has_baseline() || Counts.contains("new") ||
                 Report.gate() != Report.verdict();
  if (IsGated) {
    Parts.push_back(Counts["new"]
                        ? count(Counts["new"], "new group", "new groups")
                        : "nothing new");
    for (const char *Other : {"unchanged", "known", "fixed", "unconfirmed"})
      if (Counts[Other])
        Parts.push_back(fmt::format("{} {}", Counts[Other], Other));
  } else {
    Parts.push_back(Report.verdict() == v1::VERDICT_CLEAN ? "clean"
                    : Report.groups().empty()
                        ? "no findings"
                        : count(Report.groups_size(), "group", "groups") +
                              " of findings");
  }
  const v1::Totals &Sums = Report.totals();
  if (size_t Open =
          Sums.invalid_input() + Sums.inconclusive() + Sums.usage_error())
    Parts.push_back(count(Open, "entry", "entries") + " not checked");
  return fmt::format(
      "{}{}", Report.error().empty() ? "" : "so far: ", fmt::join(Parts, ", "));
}

std::string describe(const v1::Totals &Sums) {
  Words Parts;
  for (auto [Number, What] : {std::pair{Sums.clean(), "clean"},
                              {Sums.finding(), "with findings"},
                              {Sums.invalid_input(), "invalid"},
                              {Sums.inconclusive(), "inconclusive"},
                              {Sums.usage_error(), "with wrong usage"},
                              {Sums.skipped(), "skipped"}})
    if (Number)
      Parts.push_back(fmt::format("{} {}", Number, What));
  return fmt::format(
      "{}, {}{}{}{}", count(Sums.inputs(), "input", "inputs"),
      count(Sums.entries(), "entry", "entries"), Parts.empty() ? "" : ": ",
      fmt::join(Parts, ", "),
      Sums.cached() ? fmt::format("; {} from the store", Sums.cached()) : "");
}

static std::string labelsOf(const v1::Sweep &Sweep) {
  Words All;
  for (const auto &[Name, Value] : Sweep.labels())
    All.push_back(fmt::format("{}={}", Name, Value));
  std::ranges::sort(All);
  return fmt::format("{}", fmt::join(All, " "));
}

std::string describe(const v1::Sweep &Sweep) {
  return join(
      {Sweep.id(), Sweep.name(), labelsOf(Sweep), when(Sweep.created_at())});
}

static std::string title(const v1::Group &Group) {
  return join({Group.id(), standing(Group), headline(Group)}, "  ");
}

std::string render(const v1::Group &Group, const Style &Ink) {
  const v1::Finding &Example = Group.example().finding();
  const v1::Request &Request = Group.example().job().request();
  std::string Text = Ink.bold(title(Group)) + "\n";
  if (!Group.symptom().empty())
    Text += "  " + Ink.yellow(Group.symptom()) + "\n";
  for (const std::string &Line :
       {join({extent(Group),
              fmt::format("LLVM {}", fmt::join(Group.llvms(), " and ")),
              fmt::format("{}", fmt::join(Group.targets(), ", "))}),
        fmt::format("first seen {}, last seen {}", when(Group.first_seen()),
                    when(Group.last_seen())),
        Group.url().empty() ? "" : "reported at " + Group.url(),
        fmt::format("smallest: {}{}{}", commandLine(Request),
                    Example.function().empty() ? "" : ", in ",
                    shortened(functionName(Example), 80))})
    if (!Line.empty())
      Text += "  " + Ink.plain(Line) + "\n";
  return Text + "  " + nextStep(Example, Ink);
}

static std::string renderGroups(const v1::SweepReport &Report,
                                const Style &Ink) {
  constexpr int InFull = 5, InBrief = 40;
  std::string Text, Brief;
  for (int Index = 0; const v1::Group &Group : Report.groups()) {
    if (Group.fails() && Index < InFull)
      Text += "\n" + render(Group, Ink);
    else if (Index < InBrief || Group.fails())
      Brief += Ink.plain(title(Group)) +
               Ink.faint(join({", " + extent(Group), Group.url()})) + "\n";
    else if (Index == Report.groups_size() - 1)
      Brief += Ink.faint("... (--format json has them all)") + "\n";
    ++Index;
  }
  if (std::ranges::count(Report.groups(), v1::CHANGE_UNCONFIRMED,
                         &v1::Group::change))
    Brief += Ink.faint("An unconfirmed group is gone, but not all that showed "
                       "it has run clean.") +
             "\n";
  return Brief.empty() ? Text : Text + "\n" + Brief;
}

static std::string renderOmissions(const v1::SweepReport &Report,
                                   const Style &Ink) {
  // Each verdict has its own room, so that skips cannot crowd out errors.
  constexpr int EachVerdict = 6;
  std::map<v1::Verdict, int> Shown;
  Style::Table Rows{{"NOT CHECKED", "WHY", "FOR EXAMPLE"}};
  for (const v1::Omission &Left : Report.omissions())
    if (++Shown[Left.verdict()] <= EachVerdict)
      Rows.push_back({fmt::format("{} {}", Left.count(), spell(Left.verdict())),
                      shortened(Left.reason(), 80), Left.path()});
  if (std::ssize(Rows) <= Report.omissions_size())
    Rows.push_back({"...", "(--format json has the others)"});
  return Rows.size() == 1 ? "" : "\n" + Ink.table(Rows);
}

std::string render(const v1::SweepReport &Report, const Style &Ink) {
  std::string Text =
      (Report.gate() == v1::VERDICT_CLEAN ? Ink.green(headline(Report))
                                          : Ink.bold(headline(Report))) +
      "\n" + renderGroups(Report, Ink) + renderOmissions(Report, Ink) + "\n" +
      describe(Report.totals()) + "\n";
  Text += Ink.faint((Report.has_shard()
                         ? fmt::format("shard {}/{} of sweep ", Report.shard(),
                                       Report.sweep().shard_count())
                         : "sweep ") +
                    describe(Report.sweep())) +
          "\n";
  if (Report.has_baseline())
    Text += Ink.faint("baseline " + describe(Report.baseline())) + "\n";
  for (const std::string &Note : Report.notes())
    Text += Ink.faint("note: " + Note) + "\n";
  return Text;
}

std::string render(const v1::SweepList &List, const Style &Ink) {
  Style::Table Rows{{"ID", "STARTED", "NAME", "STATE", "TOTALS", "LABELS"}};
  for (const v1::Sweep &Sweep : List.sweeps())
    Rows.push_back({Sweep.id(), when(Sweep.created_at()), Sweep.name(),
                    spell(Sweep.state()), describe(Sweep.totals()),
                    labelsOf(Sweep)});
  return page(Rows, "sweeps", List.next_page_token(), Ink);
}

std::string render(const v1::GroupList &List, const Style &Ink) {
  Style::Table Rows{{"ID", "FINDINGS", "MODULES", "FIRST SEEN", "LAST SEEN",
                     "KIND", "PASS", "SYMPTOM", "REPORTED AT"}};
  for (const v1::Group &Group : List.groups())
    Rows.push_back({Group.id(), std::to_string(Group.count()),
                    std::to_string(Group.modules()),
                    when(Group.first_seen()).substr(0, 10),
                    when(Group.last_seen()).substr(0, 10),
                    spell(Group.example().finding().kind()),
                    passName(Group.example().finding()),
                    shortened(Group.symptom(), 60), Group.url()});
  return page(Rows, "groups", List.next_page_token(), Ink);
}

std::string render(const v1::PassRanking &Ranking, const Style &Ink) {
  Style::Table Rows{{"PASS", "FINDINGS", "MODULES", "GROUPS", "LOSSES",
                     "LAST SEEN", "KINDS"}};
  for (const v1::PassRanking::Row &Row : Ranking.passes()) {
    Words Kinds;
    for (int Kind : Row.kinds())
      Kinds.push_back(spell(static_cast<v1::FindingKind>(Kind)));
    Rows.push_back({Row.pass(), std::to_string(Row.count()),
                    std::to_string(Row.modules()), std::to_string(Row.groups()),
                    std::to_string(Row.losses()), when(Row.last_seen()),
                    join(Kinds)});
  }
  return page(Rows, "failing passes", Ranking.next_page_token(), Ink);
}

} // namespace passblame
