#include "support/repro/BugReport.h"

#include "support/repro/Commands.h"
#include "support/text/Phrases.h"
#include "support/text/ShownStack.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

std::string describeForm(const ReproContext &Context, const ReproCase &Found) {
  const std::string &Pass = passName(Context.Finding);
  if (!Context.compiler().empty())
    return "runs " + Context.compiler() + " alone";
  if (!Found.Source.empty())
    return "runs the whole pipeline";
  switch (Found.Spec.form()) {
  case v1::Reproducer::FORM_ALONE:
    return "runs " + Pass + " alone";
  case v1::Reproducer::FORM_EARLIER:
    return "starts some passes before " + Pass +
           ", because that pass alone does not show the bug";
  default:
    return "runs the pipeline from its start, because no later start shows the "
           "bug";
  }
}

static std::string code(const std::string &Text) {
  const char *Pad = Text.find('`') == std::string::npos ? "" : " ";
  return fmt::format("{0}{1}{2}{1}{0}", markdownFence(Text, 1), Pad,
                     oneLine(Text));
}

static std::string block(std::string_view Title, std::string_view Language,
                         const std::string &Text) {
  return Text.empty() ? ""
                      : fmt::format("\n{}\n\n{}", Title,
                                    codeBlock(Language, escapeControls(Text)));
}

static std::string title(const v1::Finding &Finding) {
  return fmt::format("# {} {}\n\n", code(passName(Finding)),
                     describeFault(Finding));
}

static std::string inputBlock(const std::string &Name,
                              std::string_view Language,
                              const std::string &Content) {
  if (Content.size() > MaxInlineInput || escapeControls(Content) != Content)
    return "\n" + code(Name) + " is attached.\n";
  return block(code(Name) + ":", Language, Content);
}

std::string regressionReport(const RegressionCase &Case,
                             const std::string &Input) {
  const v1::Finding &Finding = Case.Finding;
  std::string Text = title(Finding);
  for (auto [Name, Side] : {std::pair{"A", &Case.A}, {"B", &Case.B}})
    Text += fmt::format("- {}: LLVM {}, first seen with {}\n", Name,
                        code(Side->Report.llvm_version()),
                        code(commandLine(Side->request())));
  if (!Case.B.Report.target().empty())
    Text += fmt::format("- Target: {}\n", code(Case.B.Report.target()));
  if (!Finding.function().empty())
    Text += fmt::format("- Function: {}\n", code(functionName(Finding)));
  Text += block("The result:", "", Finding.message());
  Text += block(
      "Set `$A` and `$B` to the bin folders of the two LLVMs, and run:", "sh",
      regressionCommands(Case));
  if (Case.InputOfA == Case.InputOfB)
    Text += inputBlock(Case.InputOfA, "llvm", Input);
  else
    Text += fmt::format("\n{} and {} are attached.\n", code(Case.InputOfA),
                        code(Case.InputOfB));
  Text += block("In these two commands, one side runs the start of the "
                "pipeline and the other side runs the rest. They differ only "
                "in which side runs the pass, and that changes the result:",
                "sh", crossingCommands(Case));
  return Text +
         block("After the pass, from the same input, in A (-) and in B (+):",
               "diff", Finding.diff());
}

std::string bugReport(const ReproContext &Context, const ReproCase &Found,
                      const std::string &Versions) {
  const v1::Finding &Finding = Context.Finding;
  std::string Text = title(Finding);
  Text +=
      fmt::format("- LLVM version: {}\n", code(Context.Report.llvm_version()));
  if (!Versions.empty())
    Text += fmt::format("- In other LLVMs: {}\n", code(Versions));
  if (!Context.Report.target().empty())
    Text += fmt::format("- Target: {}\n", code(Context.Report.target()));
  Text += fmt::format("- Pass: {}\n", code(Finding.pass_label()));
  if (!Finding.function().empty())
    Text += fmt::format("- Function: {}\n", code(functionName(Finding)));
  bool HasOwnNumbers = !Found.Source.empty() && Context.compiler().empty();
  unsigned Offset = HasOwnNumbers ? Finding.bisect_offset() : 0;
  if (Finding.has_opt_bisect_limit())
    Text += fmt::format("- The lowest limit at which the command below runs "
                        "the pass: `-opt-bisect-limit={}`\n",
                        Finding.opt_bisect_limit() - Offset);
  Text += fmt::format("- First seen with: {}\n",
                      code(commandLine(Context.request())));
  if (std::string Lacks = describeLeftOut(Context.Safe); !Lacks.empty())
    Text += fmt::format("- Left out of that command: {}\n", code(Lacks));

  Text += block("This " + describeForm(Context, Found) + ":", "sh",
                join({join(Found.Preparation, "\n"),
                      plainCommand(Context, Found), commands(Context, Found)},
                     "\n"));
  const char *Language = Context.hasModule() ? "llvm" : "";
  bool IsBackend =
      !Found.Source.empty() && !Context.request().thin_index().empty();
  if (Context.compiler() == "ld.lld" || IsBackend)
    Text += "\nThe folder `link` is attached.\n";
  else
    Text += inputBlock(Found.Source.empty() ? Found.inputName() : Found.Source,
                       Found.isMachineIR() ? "yaml" : Language, Found.Input);

  Text += block(
      Finding.has_counterexample() ? "The counterexample:" : "The result:", "",
      Finding.message());
  if (std::string Run = driverCommands(Context, Found); !Run.empty())
    Text += block("To see the wrong result, run this on a machine of the "
                  "module's target:",
                  "sh", Run) +
            block("`driver.ll`:", "llvm", Finding.counterexample().driver());
  Text += block("The stack:", "",
                fmt::format("{}", fmt::join(shownStack(Finding), "\n")));
  Text += block(Context.isVariance()
                    ? "After the pass, without (-) and with (+) debug info:"
                    : "Before (-) and after (+) the pass:",
                "diff", Finding.diff());
  return Text + block("In the final assembly:", "diff", Finding.output_diff());
}

std::string litTest(const ReproContext &Context, const ReproCase &Found,
                    const std::string &Text) {
  const char *Comment = Found.isMachineIR() ? "#" : ";";
  std::string Head;
  for (const std::string &Line : runLines(Context, Found))
    Head += fmt::format("{} RUN: {}\n", Comment, Line);
  if (Context.Finding.kind() == v1::FINDING_KIND_MISCOMPILE)
    Head +=
        fmt::format("{} Add FileCheck lines for the right result.\n", Comment);
  // lit would obey whatever in the module looks like a directive.
  return fmt::format("{}{} END.\n\n{}", Head, Comment, Text);
}

} // namespace passblame
