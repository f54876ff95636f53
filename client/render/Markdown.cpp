#include "client/render/CiFormats.h"
#include "client/render/Costs.h"
#include "client/render/Lists.h"
#include "client/render/Report.h"
#include "client/render/Sweep.h"
#include "support/text/EnumNames.h"
#include "support/text/SweepPhrases.h"

#include <fmt/format.h>

namespace passblame {

/// Puts \p Text on one line, and escapes all that Markdown or HTML would read.
static std::string text(const std::string &Text, const TextStyle &Style) {
  std::string Safe;
  for (char C : Style.plain(shortened(Text, 500)))
    if (C == '\n' || C == '\t')
      Safe += ' ';
    else if (std::string_view("\\`*_[]<>|&~#$!@").find(C) != std::string::npos)
      Safe += {'\\', C};
    else
      Safe += C;
  return Safe;
}

static std::string table(const TextStyle::Table &Rows, const TextStyle &Style) {
  std::string Text = "\n";
  for (const auto &Row : Rows) {
    for (const std::string &Cell : Row)
      Text += "| " + text(Cell, Style) + " ";
    Text += "|\n";
    if (&Row == &Rows.front())
      Text +=
          "|" + join(std::vector<std::string>(Row.size(), "---"), "|") + "|\n";
  }
  return Rows.size() == 1 ? "" : Text;
}

std::string markdown(const v1::SweepReport &Report, const TextStyle &Style) {
  // A job summary may not exceed 1 MiB.
  constexpr int Listed = 200, InFull = 10;
  std::string Text = "## passblame: " + text(headline(Report), Style) + "\n";
  if (!Report.error().empty())
    Text += "\n**Error:** " + text(Report.error(), Style) + "\n";

  std::string Details;
  TextStyle::Table Groups{{"Group", "What", "Extent", "Smallest example"}};
  for (const v1::Group &Group : Report.groups()) {
    if (Groups.size() > Listed) {
      Groups.push_back({"...", "--format json has them all", "", ""});
      break;
    }
    const v1::Finding &Example = Group.example().finding();
    const std::string &Path = Group.example().job().request().module().name();
    Groups.push_back(
        {join({Group.id(), describeChange(Group), Group.url()}, " "),
         join({headline(Group), describeSymptom(Group)}, ": "),
         describeCounts(Group), Path});
    if (Group.fails() && Groups.size() <= InFull + 1)
      Details +=
          "\n### " + text(headline(Example), Style) + "\n\n" +
          codeBlock("text", Style.plain(Path + "\n" + Example.message()) +
                                "\n\n" + nextStep(Example, Style));
  }
  TextStyle::Table Omissions{{"Not checked", "Why", "For example"}};
  for (const v1::Omission &Left : Report.omissions())
    Omissions.push_back(
        {fmt::format("{} {}", Left.count(), spell(Left.verdict())),
         Left.reason(), Left.path()});

  Text += "\n" + describe(Report.totals()) + ".\n";
  for (const std::string &Line : describeCoverage(Report))
    Text += text(Line, Style) + ".\n";
  Text += table(costTable(Report), Style) + table(Groups, Style) +
          table(regressionTable(Report, Listed), Style) +
          table(Omissions, Style) + Details;
  if (!Report.advice().empty())
    Text += "\nThe sweep fails; " + text(Report.advice(), Style) + ".\n";
  if (Report.has_sweep() && !Style.PagesUrl.empty())
    Text += fmt::format("\n[The sweep's page](<{}>)\n",
                        Style.plain(Style.PagesUrl + pageOf(Report)));
  if (Report.has_sweep())
    Text += "\nSweep " + text(describe(Report.sweep()), Style) + ".\n";
  if (Report.has_baseline())
    Text += "Baseline " + text(describe(Report.baseline()), Style) + ".\n";
  for (const std::string &Note : Report.notes())
    Text += "\nNote: " + text(Note, Style) + "\n";
  return Text;
}

} // namespace passblame
