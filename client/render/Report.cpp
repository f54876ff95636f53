#include "client/render/Report.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace passblame {

using Words = std::vector<std::string>;

/// Indents \p Lines under \p Title, and keeps at most \p Max of them.
static std::string section(std::string_view Title, const Words &Lines,
                           size_t Max, const Style &Ink) {
  if (Lines.empty())
    return "";
  std::string Text = "\n  " + Ink.faint(Title) + "\n";
  for (size_t I = 0; I < std::min(Max, Lines.size()); ++I) {
    const std::string &Line = Lines[I];
    Text += "  " +
            (Line.starts_with('-')    ? Ink.red(Line)
             : Line.starts_with('+')  ? Ink.green(Line)
             : Line.starts_with("@@") ? Ink.faint(Line)
                                      : Ink.plain(Line)) +
            "\n";
  }
  if (Lines.size() > Max)
    Text += "  " +
            Ink.faint("... (`passblame show` with the ID below prints more)") +
            "\n";
  return Text;
}

static Words lines(const std::string &Text) {
  return absl::StrSplit(Text, '\n', absl::SkipEmpty());
}

std::string render(const v1::Finding &Finding, const v1::Report &Report,
                   const Style &Ink, bool IsBrief) {
  std::string Text = Ink.bold(headline(Finding)) + "\n";
  Text += "  " + Ink.faint(place(Finding)) + "\n";
  Text += "  " + Ink.faint(join({setting(Report), twinName(Finding, Report)})) +
          "\n\n";
  for (const std::string &Line : lines(Finding.message()))
    Text += "  " + Ink.yellow(Line) + "\n";

  Words Stack, Affected;
  for (const std::string &Frame : Finding.stack())
    Stack.push_back(fmt::format("  #{} {}", Stack.size(), Frame));
  for (const std::string &Function : Finding.affected_functions())
    Affected.push_back("  " + oneLine(demangled(Finding, Function)));
  const char *Sides = Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE
                          ? "- without debug info, + with it"
                      : Finding.kind() == v1::FINDING_KIND_NONDETERMINISM
                          ? "- in one run, + in another"
                          : nullptr;
  size_t Max = IsBrief ? 12 : SIZE_MAX, MaxDiff = IsBrief ? 24 : SIZE_MAX;
  Text += section("Stack:", Stack, Max, Ink);
  Text += section(Sides ? fmt::format("After the pass ({}):", Sides)
                        : "What the pass did:",
                  lines(Finding.diff()), MaxDiff, Ink);
  Text += section("In the final assembly:", lines(Finding.output_diff()),
                  MaxDiff, Ink);
  return Text + section(Finding.losses()
                            ? fmt::format("It happens {} times, also in:",
                                          Finding.losses())
                            : "The difference spreads to:",
                        Affected, Max, Ink);
}

std::string nextStep(const v1::Finding &Finding, const Style &Ink,
                     const std::string &Indent) {
  std::string Link = Ink.link("/findings/" + Finding.id());
  std::string Start = Link.empty() ? Indent : Indent + Link + Indent;
  if (Finding.losses())
    return Start + fmt::format("In full: passblame show {}{}\n", Finding.id(),
                               Ink.plain(Ink.Location));
  return Start +
         fmt::format(
             "Reproduce: passblame repro {}{} -o bug{}\n", Finding.id(),
             Ink.plain(Ink.Location + Ink.Plugins),
             Finding.kind() == v1::FINDING_KIND_MISCOMPILE ? "" : " --reduce");
}

static std::string renderFindings(const v1::Report &Report, const Style &Ink) {
  constexpr int InFull = 3;
  const auto &All = Report.findings();
  std::string Text;
  for (int I = 0; I < std::min(InFull, All.size()); ++I)
    Text += render(All[I], Report, Ink, /*IsBrief=*/true) + "\n" +
            nextStep(All[I], Ink) + "\n";
  if (All.size() > InFull)
    Text += Ink.bold("And " + count(All.size() - InFull,
                                    "more finding:", "more findings:")) +
            "\n";
  for (int I = InFull; I < All.size(); ++I)
    Text += "  " + All[I].id() + "  " + Ink.plain(headline(All[I])) + "\n";
  return Text.substr(0, Text.find_last_not_of('\n') + 1) + "\n";
}

static std::string renderClean(const v1::Report &Report, const Style &Ink) {
  return Ink.green(oneLine(Report.path()) + " is clean") + "\n  " +
         Ink.faint(coverage(Report)) + "\n  " + Ink.faint(setting(Report)) +
         "\n";
}

std::string render(const v1::Report &Report, const Style &Ink) {
  std::string Text;
  if (Report.verdict() == v1::VERDICT_FINDING)
    Text = renderFindings(Report, Ink);
  else if (Report.verdict() == v1::VERDICT_CLEAN)
    Text = renderClean(Report, Ink);
  if (Report.replay() == v1::REPLAY_FAITHFUL)
    Text += Ink.faint("note: the replay emits the same code as clang") + "\n";
  for (const std::string &Note : Report.notes())
    Text += Ink.faint("note: " + Note) + "\n";
  if (Report.cached())
    Text +=
        Ink.faint("note: answered from the store; --no-cache runs it again") +
        "\n";
  if (!Report.job_id().empty() && Report.findings_size() != 1)
    Text += Ink.link("/jobs/" + Report.job_id());
  return Text;
}

} // namespace passblame
