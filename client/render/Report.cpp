#include "client/render/Report.h"

#include "support/text/ShownStack.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace passblame {

using Words = std::vector<std::string>;

static std::string diffLine(const std::string &Line, const TextStyle &Style) {
  if (Line.starts_with('-'))
    return Style.red(Line);
  if (Line.starts_with('+'))
    return Style.green(Line);
  return Line.starts_with("@@") ? Style.faint(Line) : Style.plain(Line);
}

static const char *diffTitle(const v1::Finding &Finding) {
  if (Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE)
    return "After the pass (- without debug info, + with it):";
  if (Finding.kind() == v1::FINDING_KIND_NONDETERMINISM)
    return "After the pass (- in one run, + in another):";
  if (isRegression(Finding))
    return "After the pass, from the same input (- A, + B):";
  return isFromEdit(Finding) ? "The change:" : "What the pass did:";
}

/// Indents \p Lines under \p Title, and keeps at most \p Max of them.
static std::string section(std::string_view Title, const Words &Lines,
                           size_t Max, const TextStyle &Style) {
  if (Lines.empty())
    return "";
  std::string Text = "\n  " + Style.faint(Title) + "\n";
  for (size_t I = 0; I < std::min(Max, Lines.size()); ++I)
    Text += "  " + diffLine(Lines[I], Style) + "\n";
  if (Lines.size() > Max)
    Text +=
        "  " +
        Style.faint("... (`passblame show` with the ID below prints more)") +
        "\n";
  return Text;
}

static Words lines(const std::string &Text) {
  return absl::StrSplit(Text, '\n', absl::SkipEmpty());
}

std::string render(const v1::Finding &Finding, const v1::Report &Report,
                   const TextStyle &Style, bool IsBrief) {
  std::string Text = Style.bold(headline(Finding)) + "\n";
  if (const std::string &Path =
          Finding.path().empty() ? Report.path() : Finding.path();
      Path.starts_with(CratePrefix))
    Text += "  in " + Style.plain(oneLine(Path)) + "\n";
  if (std::string Position = describePosition(Finding);
      !isFromEdit(Finding) && !Position.empty())
    Text += "  " + Style.faint(Position) + "\n";
  Text +=
      "  " +
      Style.faint(join({describeSetup(Report), twinName(Finding, Report)})) +
      "\n\n";
  for (const std::string &Line : lines(Finding.message()))
    Text += "  " + Style.yellow(Line) + "\n";

  Words Stack, Affected;
  for (const std::string &Frame : shownStack(Finding))
    Stack.push_back(fmt::format("  #{} {}", Stack.size(), Frame));
  for (const std::string &Function : Finding.affected_functions())
    Affected.push_back("  " + oneLine(demangled(Finding, Function)));
  size_t Max = IsBrief ? 12 : SIZE_MAX, MaxDiff = IsBrief ? 24 : SIZE_MAX;
  Text += section("Stack:", Stack, Max, Style);
  Text += section(diffTitle(Finding), lines(Finding.diff()), MaxDiff, Style);
  Text += section("In the final assembly:", lines(Finding.output_diff()),
                  MaxDiff, Style);
  return Text + section(Finding.losses()
                            ? fmt::format("It happens {} times, also in:",
                                          Finding.losses())
                            : "The difference spreads to:",
                        Affected, Max, Style);
}

std::string nextStep(const v1::Finding &Finding, const TextStyle &Style,
                     const std::string &Indent) {
  std::string Link = Style.link("/findings/" + Finding.id());
  std::string Start = Link.empty() ? Indent : Indent + Link + Indent;
  if (!hasReproducer(Finding))
    return Start + fmt::format("In full: passblame show {}{}\n", Finding.id(),
                               Style.plain(Style.ServiceOptions));
  return Start +
         fmt::format("Reproduce: passblame repro {}{} -o bug{}\n", Finding.id(),
                     Style.plain(Style.ServiceOptions + Style.ReproOptions),
                     canBeReduced(Finding) ? " --reduce" : "");
}

static std::string renderFindings(const v1::Report &Report,
                                  const TextStyle &Style) {
  constexpr int InFull = 3;
  const auto &All = Report.findings();
  std::string Text;
  for (int I = 0; I < std::min(InFull, All.size()); ++I)
    Text += render(All[I], Report, Style, /*IsBrief=*/true) + "\n" +
            nextStep(All[I], Style) + "\n";
  if (All.size() > InFull)
    Text += Style.bold("And " + count(All.size() - InFull,
                                      "more finding:", "more findings:")) +
            "\n";
  for (int I = InFull; I < All.size(); ++I)
    Text += "  " + All[I].id() + "  " + Style.plain(headline(All[I])) + "\n";
  return Text.substr(0, Text.find_last_not_of('\n') + 1) + "\n";
}

static std::string renderClean(const v1::Report &Report,
                               const TextStyle &Style) {
  // This is LLVM's name for the module into which full LTO merges all others.
  std::string Subject = Report.path() == "ld-temp.o" ? "the full LTO link"
                                                     : oneLine(Report.path());
  return Style.green(Subject + " is clean") + "\n  " +
         Style.faint(coverage(Report)) + "\n  " +
         Style.faint(describeSetup(Report)) + "\n";
}

std::string render(const v1::Report &Report, const TextStyle &Style) {
  std::string Text;
  if (Report.verdict() == v1::VERDICT_FINDING)
    Text = renderFindings(Report, Style);
  else if (Report.verdict() == v1::VERDICT_CLEAN)
    Text = renderClean(Report, Style);
  if (Report.replay() == v1::REPLAY_FAITHFUL)
    Text += Style.note(
        "passblame's replay of the command emits the same code as clang");

  for (const std::string &Note : Report.notes())
    Text += Style.note(Note);
  if (Report.cached())
    Text += Style.note("this result is cached; --no-cache runs it again");
  if (!Report.job_id().empty() && Report.findings_size() != 1)
    Text += Style.link("/jobs/" + Report.job_id());
  return Text;
}

} // namespace passblame
