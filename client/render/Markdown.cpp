#include "client/render/CiFormats.h"
#include "client/render/Lists.h"
#include "client/render/Report.h"
#include "client/render/Sweep.h"
#include "support/text/EnumNames.h"

#include <fmt/format.h>

namespace passblame {

/// \p Text on one line, with nothing in it that Markdown, a table or HTML
/// reads.
static std::string text(const std::string &Text, const Style &Ink) {
  std::string Safe;
  for (char C : Ink.plain(shortened(Text, 500)))
    if (C == '\n' || C == '\t')
      Safe += ' ';
    else if (std::string_view("\\`*_[]<>|&~#$!@").find(C) != std::string::npos)
      Safe += {'\\', C};
    else
      Safe += C;
  return Safe;
}

static std::string table(const Style::Table &Rows, const Style &Ink) {
  std::string Text = "\n";
  for (const auto &Row : Rows) {
    for (const std::string &Cell : Row)
      Text += "| " + text(Cell, Ink) + " ";
    Text += "|\n";
    for (size_t I = 0; &Row == &Rows.front() && I < Row.size(); ++I)
      Text += I + 1 < Row.size() ? "|---" : "|---|\n";
  }
  return Rows.size() == 1 ? "" : Text;
}

std::string markdown(const v1::SweepReport &Report, const Style &Ink) {
  // A job summary may not exceed 1 MiB.
  constexpr int Listed = 200, InFull = 10;
  std::string Text = "## passblame: " + text(headline(Report), Ink) + "\n";
  if (!Report.error().empty())
    Text += "\n**Error:** " + text(Report.error(), Ink) + "\n";

  std::string Details;
  Style::Table Groups{{"Group", "What", "Extent", "Smallest example"}};
  for (const v1::Group &Group : Report.groups()) {
    if (Groups.size() > Listed) {
      Groups.push_back({"...", "--format json has them all", "", ""});
      break;
    }
    const v1::Finding &Example = Group.example().finding();
    const std::string &Path = Group.example().job().request().module().name();
    Groups.push_back({join({Group.id(), standing(Group), Group.url()}, " "),
                      join({headline(Group), Group.symptom()}, ": "),
                      extent(Group), Path});
    if (Group.fails() && Groups.size() <= InFull + 1)
      Details += "\n### " + text(headline(Example), Ink) + "\n\n" +
                 codeBlock("text", Ink.plain(Path + "\n" + Example.message()) +
                                       "\n\n" + nextStep(Example, Ink));
  }
  Style::Table Omissions{{"Not checked", "Why", "For example"}};
  for (const v1::Omission &Left : Report.omissions())
    Omissions.push_back(
        {fmt::format("{} {}", Left.count(), spell(Left.verdict())),
         Left.reason(), Left.path()});

  Text += "\n" + describe(Report.totals()) + ".\n" + table(Groups, Ink) +
          table(regressionTable(Report, Listed), Ink) + table(Omissions, Ink) +
          Details;
  if (!Report.advice().empty())
    Text += "\nThe gate fails; " + text(Report.advice(), Ink) + ".\n";
  if (Report.has_sweep() && !Ink.Pages.empty())
    Text += fmt::format("\n[The sweep's page](<{}>)\n",
                        Ink.plain(Ink.Pages + pageOf(Report)));
  if (Report.has_sweep())
    Text += "\nSweep " + text(describe(Report.sweep()), Ink) + ".\n";
  if (Report.has_baseline())
    Text += "Baseline " + text(describe(Report.baseline()), Ink) + ".\n";
  for (const std::string &Note : Report.notes())
    Text += "\nNote: " + text(Note, Ink) + "\n";
  return Text;
}

} // namespace passblame
