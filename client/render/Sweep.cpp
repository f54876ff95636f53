#include "client/render/Sweep.h"

#include "client/render/Costs.h"
#include "client/render/Lists.h"
#include "client/render/Report.h"
#include "support/text/EnumNames.h"
#include "support/text/SweepPhrases.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

using Words = std::vector<std::string>;

std::string pageOf(const v1::SweepReport &Report) {
  // The page has to apply the same gate as this report.
  Words Listed;
  bool OnlyNew = Report.gate() != Report.verdict();
  for (const v1::Group &Group : Report.groups()) {
    OnlyNew |= Group.change() || !Group.fails();
    if (Group.known() && Group.url().empty())
      Listed.push_back(Group.id());
  }
  std::string Known;
  if (!Listed.empty() || (OnlyNew && !Report.has_baseline()))
    Known = "known=" + join(Listed, ",") + "&";
  std::string Baseline =
      Report.has_baseline() ? Report.baseline().id() : "none";
  if (Report.is_gate_of_name())
    Baseline = urlEncode(Report.sweep().name());
  return fmt::format("/sweeps/{}?{}baseline={}", Report.sweep().id(), Known,
                     Baseline);
}

static std::string title(const v1::Group &Group) {
  return join({Group.id(), describeChange(Group), headline(Group)}, "  ");
}

std::string render(const v1::Group &Group, const TextStyle &Style) {
  const v1::Finding &Example = Group.example().finding();
  const v1::Request &Request = Group.example().job().request();
  std::string Text = Style.bold(title(Group)) + "\n";
  if (!Group.symptom().empty())
    Text += "  " + Style.yellow(describeSymptom(Group)) + "\n";
  for (const std::string &Line :
       {join({describeCounts(Group),
              fmt::format("LLVM {}", fmt::join(Group.llvms(), " and ")),
              fmt::format("{}", fmt::join(Group.targets(), ", "))}),
        fmt::format("first seen {}, last seen {}",
                    formatLocalTime(Group.first_seen()),
                    formatLocalTime(Group.last_seen())),
        Group.url().empty() ? "" : "reported at " + Group.url(),
        fmt::format("smallest: {}{}{}", commandLine(Request),
                    Example.function().empty() ? "" : ", in ",
                    shortened(functionName(Example), 80))})
    if (!Line.empty())
      Text += "  " + oneLine(Line) + "\n";
  return Text + nextStep(Example, Style, "  ");
}

static std::string renderGroups(const v1::SweepReport &Report,
                                const TextStyle &Style) {
  constexpr int InFull = 5, InBrief = 40;
  std::string Text, Brief;
  for (int Index = 0; const v1::Group &Group : Report.groups()) {
    if (Group.fails() && Index < InFull)
      Text += "\n" + render(Group, Style);
    else if (Index < InBrief || Group.fails())
      Brief += Style.plain(title(Group)) +
               Style.faint(join({", " + describeCounts(Group), Group.url()})) +
               "\n";
    else if (Index == Report.groups_size() - 1)
      Brief += Style.faint("... (--format json has them all)") + "\n";
    ++Index;
  }
  if (std::ranges::count(Report.groups(), v1::CHANGE_UNCONFIRMED,
                         &v1::Group::change))
    Brief +=
        Style.faint(
            "unconfirmed: the group was not seen again, but some inputs that "
            "had it have not been checked as clean, so it may not be fixed.") +
        "\n";
  return Brief.empty() ? Text : Text + "\n" + Brief;
}

static std::string renderOmissions(const v1::SweepReport &Report,
                                   const TextStyle &Style) {
  // Each verdict has its own room, so that skips cannot crowd out errors.
  constexpr int EachVerdict = 6;
  std::map<v1::Verdict, int> Shown;
  TextStyle::Table Rows{{"NOT CHECKED", "WHY", "FOR EXAMPLE"}};
  for (const v1::Omission &Left : Report.omissions())
    if (++Shown[Left.verdict()] <= EachVerdict)
      Rows.push_back({fmt::format("{} {}", Left.count(), spell(Left.verdict())),
                      shortened(Left.reason(), 80), Left.path()});
  if (std::ssize(Rows) <= Report.omissions_size())
    Rows.push_back({"...", "(--format json has the others)"});
  return Rows.size() == 1 ? "" : "\n" + Style.table(Rows);
}

TextStyle::Table regressionTable(const v1::SweepReport &Report, size_t Max) {
  TextStyle::Table Rows{{"Worse than before", "Now"}};
  for (const v1::Regression &Worse : Report.regressions()) {
    if (Rows.size() > Max) {
      Rows.push_back({"...", "(--format json has more)"});
      break;
    }
    Rows.push_back({Worse.path(), shortened(describe(Worse), 100)});
  }
  return Rows;
}

static std::string renderTable(TextStyle::Table Rows, const TextStyle &Style) {
  for (std::string &Title : Rows[0])
    absl::AsciiStrToUpper(&Title);
  return Rows.size() == 1 ? "" : "\n" + Style.table(Rows);
}

std::string render(const v1::SweepReport &Report, const TextStyle &Style) {
  std::string Text =
      (Report.gate() == v1::VERDICT_CLEAN ? Style.green(headline(Report))
                                          : Style.bold(headline(Report))) +
      "\n" + renderTable(costTable(Report), Style) +
      renderGroups(Report, Style) +
      renderTable(regressionTable(Report, 20), Style) +
      renderOmissions(Report, Style) + "\n" + describe(Report.totals()) + "\n";
  for (const std::string &Line : describeCoverage(Report))
    Text += "  " + oneLine(Line) + "\n";
  Text +=
      Style.faint((Report.has_shard()
                       ? fmt::format("shard {}/{} of sweep ", Report.shard(),
                                     Report.sweep().shard_count())
                       : "sweep ") +
                  describe(Report.sweep())) +
      "\n";
  if (Report.has_baseline())
    Text += Style.faint("baseline " + describe(Report.baseline())) + "\n";
  for (const std::string &Note : Report.notes())
    Text += Style.note(Note);
  if (!Report.advice().empty())
    Text += "The sweep fails; " + Style.plain(Report.advice()) + ".\n";
  return Text + Style.link(pageOf(Report));
}

std::string render(const v1::SweepList &List, const TextStyle &Style) {
  TextStyle::Table Rows{{"ID", "STARTED", "NAME", "STATE", "TOTALS", "LABELS"}};
  for (const v1::Sweep &Sweep : List.sweeps())
    Rows.push_back({Sweep.id(), formatLocalTime(Sweep.created_at()),
                    Sweep.name(),
                    Sweep.accepted() ? "accepted" : spell(Sweep.state()),
                    describe(Sweep.totals()), labelsOf(Sweep)});
  return page(Rows, "sweeps", List.next_page_token(), Style);
}

std::string render(const v1::GroupList &List, const TextStyle &Style) {
  TextStyle::Table Rows{{"ID", "FINDINGS", "MODULES", "FIRST SEEN", "LAST SEEN",
                         "KIND", "PASS", "SYMPTOM", "REPORTED AT"}};
  for (const v1::Group &Group : List.groups())
    Rows.push_back({Group.id(), std::to_string(Group.count()),
                    std::to_string(Group.modules()),
                    formatLocalTime(Group.first_seen()).substr(0, 10),
                    formatLocalTime(Group.last_seen()).substr(0, 10),
                    spell(Group.example().finding().kind()),
                    passName(Group.example().finding()),
                    shortened(describeSymptom(Group), 60), Group.url()});
  return page(Rows, "groups", List.next_page_token(), Style);
}

std::string render(const v1::PassRanking &Ranking, const TextStyle &Style) {
  TextStyle::Table Rows{{"PASS", "FINDINGS", "MODULES", "GROUPS", "LOSSES",
                         "LAST SEEN", "KINDS"}};
  for (const v1::PassRanking::Row &Row : Ranking.passes()) {
    Words Kinds;
    for (int Kind : Row.kinds())
      Kinds.push_back(spell(static_cast<v1::FindingKind>(Kind)));
    Rows.push_back({Row.pass(), std::to_string(Row.count()),
                    std::to_string(Row.modules()), std::to_string(Row.groups()),
                    std::to_string(Row.losses()),
                    formatLocalTime(Row.last_seen()), join(Kinds)});
  }
  return page(Rows, "failing passes", Ranking.next_page_token(), Style);
}

} // namespace passblame
