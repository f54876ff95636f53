#include "client/render/Report.h"

#include "proto/Names.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace passblame {

using Words = std::vector<std::string>;

static const std::string &demangled(const v1::Finding &Finding,
                                    const std::string &Name) {
  auto Found = Finding.demangled().find(Name);
  return Found == Finding.demangled().end() ? Name : Found->second;
}

const std::string &passName(const v1::Finding &Finding) {
  return Finding.pass().empty() ? Finding.pass_label() : Finding.pass();
}

const std::string &functionName(const v1::Finding &Finding) {
  return demangled(Finding, Finding.function());
}

const char *offence(v1::FindingKind Kind) {
  switch (Kind) {
  case v1::FINDING_KIND_VERIFIER:
    return "breaks the verifier";
  case v1::FINDING_KIND_MACHINE_VERIFIER:
    return "breaks the machine verifier";
  case v1::FINDING_KIND_CRASH:
    return "crashes";
  case v1::FINDING_KIND_HANG:
    return "hangs";
  case v1::FINDING_KIND_OUT_OF_MEMORY:
    return "runs out of memory";
  case v1::FINDING_KIND_DEBUG_VARIANCE:
    return "makes the code depend on debug info";
  case v1::FINDING_KIND_NONDETERMINISM:
    return "gives different results from run to run";
  case v1::FINDING_KIND_MISCOMPILE:
    return "makes the test fail";
  case v1::FINDING_KIND_DEBUG_LOSS:
    return "loses debug info";
  case v1::FINDING_KIND_METADATA_LOSS:
    return "loses metadata";
  default:
    return "fails";
  }
}

std::string headline(const v1::Finding &Finding) {
  return fmt::format("{} {}{}{}", passName(Finding), offence(Finding.kind()),
                     Finding.function().empty() ? "" : " in ",
                     functionName(Finding));
}

static std::string debugInfoName(const v1::Report &Report) {
  return Report.debug_info() == v1::DEBUG_INFO_ORIGINAL
             ? "its own debug info"
             : "synthetic debug info";
}

static std::string twinName(const v1::Finding &Finding,
                            const v1::Report &Report) {
  switch (Finding.twin()) {
  case v1::TWIN_PLAIN:
    return "in the plain twin (no debug info)";
  case v1::TWIN_DEBUG:
    return "in the debug twin (" + debugInfoName(Report) + ")";
  case v1::TWIN_BOTH:
    return Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE
               ? "plain twin against " + debugInfoName(Report)
               : "in both twins";
  default:
    return "in the module as given";
  }
}

static std::string place(const v1::Finding &Finding) {
  Words Parts{Finding.pass().empty() ? "" : Finding.pass_label(),
              fmt::format("pass {} of the run", Finding.execution())};
  if (Finding.occurrence() > 1)
    Parts.back() += fmt::format(" (its turn {}{})", Finding.occurrence(),
                                Finding.function().empty() ? "" : " here");
  if (Finding.has_opt_bisect_limit())
    Parts.push_back(fmt::format("{} -opt-bisect-limit={}",
                                spell(Finding.stage()),
                                Finding.opt_bisect_limit()));
  return join(Parts);
}

static std::string setting(const v1::Report &Report) {
  constexpr size_t MaxPipeline = 60;
  std::string Pipeline = Report.pipeline();
  if (Pipeline.size() > MaxPipeline)
    Pipeline.replace(MaxPipeline - 3, std::string::npos, "...");
  return join({"LLVM " + Report.llvm_version(), Pipeline, Report.target()});
}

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
    Affected.push_back("  " + demangled(Finding, Function));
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

std::string nextStep(const v1::Finding &Finding, const Style &Ink) {
  if (Finding.losses())
    return fmt::format("In full: passblame show {}{}\n", Finding.id(),
                       Ink.plain(Ink.Location));
  return fmt::format(
      "Reproduce: passblame repro {}{} -o bug{}\n", Finding.id(),
      Ink.plain(Ink.Location),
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
  Words Checks;
  for (int Check : Report.checks())
    Checks.push_back(spell(static_cast<v1::Check>(Check)));
  return Ink.green(Report.path() + " is clean") + "\n  " +
         Ink.faint(fmt::format(
             "{} over {}",
             join(Checks, " and ") + (Report.debug_info()
                                          ? " (" + debugInfoName(Report) + ")"
                                          : ""),
             count(Report.executions(), "pass execution", "pass executions"))) +
         "\n  " + Ink.faint(setting(Report)) + "\n";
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
  return Text;
}

} // namespace passblame
