#include "support/repro/Script.h"

#include "pipelines/blame/Symptom.h"
#include "support/repro/Commands.h"
#include "support/repro/CompilerCommands.h"
#include "support/text/Phrases.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace passblame {

using namespace fmt::literals;

/// Returns a shell test for \p Text in the log. The log may quote the module,
/// so the script keeps only its printable ASCII.
static std::string contains(std::string Text) {
  std::ranges::replace_if(
      Text, [](char C) { return !absl::ascii_isprint(C) && C != '\t'; }, '?');
  return fmt::format(R"(printf '%s\n' "$log" | grep -F -q -e {})",
                     shellQuote(Text));
}

static std::string diedOf(const std::string &Signal) {
  return fmt::format(
      R"sh([ $status -gt 128 ] && [ "$(kill -l $status)" = {} ])sh",
      shellQuote(Signal));
}

static std::string checkInput(const ReproContext &Context,
                              const ReproCase &Case) {
  if (!Context.hasModule())
    return "";
  std::string Reader = "opt -passes=verify -disable-output";
  if (Context.compiler() == "clang")
    Reader =
        "clang -cc1 -w -emit-llvm-bc -disable-llvm-passes -o /dev/null -x ir";
  else if (Case.isMachineIR())
    Reader = toolWithFlags(Context, Case) + " -run-pass=none -o /dev/null";
  return fmt::format("\n# The input itself is valid.\n{} {} || exit 1\n",
                     Reader, Case.inputName());
}

static std::string showFailure(const ReproContext &Context,
                               const ReproCase &Case) {
  Symptom::StockEvidence Evidence = Symptom(Context.Finding).Evidence;
  std::string Limits, Test;
  if (!Evidence.Text.empty()) {
    Test = contains(Evidence.Text);
  } else if (!Evidence.Signal.empty()) {
    Test = diedOf(Evidence.Signal);
  } else if (!Evidence.ExitStatus.empty() && !Context.compiler().empty()) {
    Test = fmt::format("[ $status = {} ]", Evidence.ExitStatus);
  } else if (!Evidence.ExitStatus.empty()) {
    Test = fmt::format(
        "[ $status = {} ] && [ \"$({} -o - {} | wc -c)\" -eq 0 ]",
        Evidence.ExitStatus, toolCommand(Context, Case), Case.inputName());
  } else {
    Limits = limitCommands(Context, Case) + "\n";
    Test = fmt::format("{{ {}; }} ||\n  {}", diedOf("XCPU"),
                       contains("out of memory"));
  }
  // llc's stack dump names the pass that was running.
  if (Context.Finding.kind() == v1::FINDING_KIND_CRASH && !Context.isInOpt() &&
      Case.Spec.form() != v1::Reproducer::FORM_ALONE &&
      Context.compiler().empty() && !Context.Finding.function().empty() &&
      Evidence.ExitStatus.empty())
    Test += " &&\n  " + contains("'" + Context.Finding.pass_label() + "'");

  return fmt::format(
      R"sh({valid}
ulimit -c 0
{limits}log=$( ({run}) 2>&1)
status=$?
log=$(printf '%s\n' "$log" | LC_ALL=C tr -c '\t\n -~' '[?*]')
printf '%s\n' "$log"
{test}
)sh",
      "valid"_a = checkInput(Context, Case), "limits"_a = Limits,
      "run"_a = failingCommand(Context, Case, Case.inputName()),
      "test"_a = Test);
}

// The next three write the two results that differ to $work/a and $work/b.

static std::string runTwins(const ReproContext &Context,
                            const ReproCase &Case) {
  return fmt::format(R"sh(after() {{ {after}; }}
after <{plain} >"$work/a"
after <{debug} >"$work/b"
)sh",
                     "after"_a = codeAfter(Context, Case),
                     "plain"_a = Case.plainName(),
                     "debug"_a = Case.inputName());
}

static std::string runUntilDifferent(const ReproContext &Context,
                                     const ReproCase &Case) {
  return fmt::format(R"sh(after() {{ {after}; }}
after <{input} >"$work/a"
tries=0
while after <{input} >"$work/b" && cmp -s "$work/a" "$work/b" && [ $tries -lt 40 ]; do
  tries=$((tries + 1))
done
)sh",
                     "after"_a = codeAfter(Context, Case),
                     "input"_a = Case.inputName());
}

static std::string runAroundPass(const ReproContext &Context,
                                 const ReproCase &Case) {
  const v1::Finding &Finding = Context.Finding;
  ReproContext Numbered = Context;
  std::string Start;
  if (isFromTest(Finding) && Context.isInOpt() && Context.compiler().empty() &&
      numberAsClang(Numbered))
    Start = "opt -passes=declare-to-assign | ";
  auto Limited = [&](unsigned Limit, const std::string &More = "") {
    std::string Option =
        forLlvm(Context, fmt::format("-opt-bisect-limit={}", Limit));
    return Start + codeAfter(Numbered, Case, Option + More + " 2>/dev/null");
  };
  std::string Before = codeBefore(Context, Case),
              After = codeAfter(Context, Case);
  // In any other case, the finding's number may be that of another pass.
  bool HasAllPasses = isFromTest(Finding)
                          ? Case.Spec.form() != v1::Reproducer::FORM_ALONE
                          : !Case.Source.empty();
  if (Finding.has_opt_bisect_limit() && HasAllPasses) {
    unsigned Limit = Finding.opt_bisect_limit();
    if (Context.compiler().empty())
      Limit -= Finding.bisect_offset();
    Before = Limited(Limit - 1);
    After = Limited(Limit);
  } else if (!Finding.has_opt_bisect_limit() && isFromTest(Finding)) {
    // Instruction selection cannot be skipped, but its optimisations can.
    Before = Limited(0, forLlvm(Context, "-combiner-disabled"));
    After = Limited(0);
  }
  return fmt::format(R"sh(before() {{ {before}; }}
after() {{ {after}; }}
before <{input} >"$work/a"
after <{input} >"$work/b"
)sh",
                     "before"_a = Before, "after"_a = After,
                     "input"_a = Case.inputName());
}

/// Returns the commands that make two results, if the finding is a difference.
static std::string runBoth(const ReproContext &Context, const ReproCase &Case) {
  const v1::Finding &Finding = Context.Finding;
  if (isFromListener(Finding) && Context.isInOpt() &&
      Finding.has_opt_bisect_limit() && !Finding.function().empty())
    return runAroundPass(Context, Case);
  switch (Finding.kind()) {
  case v1::FINDING_KIND_DEBUG_VARIANCE:
    return runTwins(Context, Case);
  case v1::FINDING_KIND_NONDETERMINISM:
    return runUntilDifferent(Context, Case);
  case v1::FINDING_KIND_MISCOMPILE:
    return runAroundPass(Context, Case);
  default:
    return "";
  }
}

static std::string checkTwins(const ReproContext &Context,
                              const ReproCase &Case) {
  return fmt::format(R"sh(# The two inputs differ in debug info only.
before() {{ {before}; }}
before <{plain} >"$work/a"
before <{debug} >"$work/b"
cmp "$work/a" "$work/b" || exit 1

)sh",
                     "before"_a = codeBefore(Context, Case),
                     "plain"_a = Case.plainName(),
                     "debug"_a = Case.inputName());
}

static const char *describeSuccess(const v1::Finding &Finding) {
  if (isFromTest(Finding))
    return "the code changes; only your test can tell that this is wrong";
  if (Finding.has_counterexample())
    return "the code changes; report.md has the input on which it is wrong";
  return isFromListener(Finding)
             ? "it has printed the change that the pass makes"
             : "the bug reproduces";
}

bool canBeShown(const ReproContext &Context) {
  return Context.hasModule() || stopsCompiler(Context.Finding);
}

std::string requireTools(const char *Variable,
                         const std::vector<std::string> &Tools) {
  return fmt::format(R"sh(for tool in {tools}; do
  [ -z "${name}" ] || [ -x "${name}/$tool" ] ||
    {{ echo "error: there is no $tool in ${name}; set {name} to the absolute path of a folder that has it" >&2; exit 2; }}
done
)sh",
                     "tools"_a = shellJoin(Tools), "name"_a = Variable);
}

std::string setUpCommands(const ReproContext &Context, const ReproCase &Case,
                          std::vector<std::string> Needed) {
  const std::string &Compiler = Context.compiler();
  std::string Program = Context.isInOpt() ? "opt" : "llc";
  if (!Compiler.empty())
    Program = Compiler;
  std::string Version = oneLine(Context.Report.llvm_version());
  // Tools that only print code, such as llvm-objdump, may come from PATH.
  Needed.insert(Needed.begin(), Program);
  if (Program == "llc" && !Case.isMachineIR())
    Needed.emplace_back("opt");
  std::string Text = requireTools("LLVM_BIN", Needed);
  Text += fmt::format(
      R"sh(PATH=${{LLVM_BIN:-{tools}}}:$PATH
[ "$LLVM_BIN" ] || {program} {option} | grep -qF -e {version} || echo {warning} >&2
)sh",
      "tools"_a = shellQuote(Context.Tools), "program"_a = Program,
      "option"_a = Compiler == "rustc" ? "-vV" : "--version",
      "version"_a = shellQuote(Version),
      "warning"_a = shellQuote("Set LLVM_BIN: this is not LLVM " + Version));
  for (const std::string &Line : Case.Preparation)
    Text += Line + "\n";
  if (Case.MakesPlain)
    Text += plainCommand(Context, Case) + "\n";
  return Text;
}

std::string script(const ReproContext &Context, const ReproCase &Case) {
  std::string Text = fmt::format(
      R"sh(#!/bin/sh
# LLVM {version}: {headline}
# Exits with 0 exactly when {success}.
# Set LLVM_BIN to try another LLVM.
CDPATH='' cd -- "$(dirname -- "$0")" || exit 2
{set_up})sh",
      "version"_a = oneLine(Context.Report.llvm_version()),
      "headline"_a = oneLine(passName(Context.Finding) + " " +
                             describeFault(Context.Finding)),
      "success"_a = describeSuccess(Context.Finding),
      "set_up"_a = setUpCommands(Context, Case));
  std::string Runs = runBoth(Context, Case);
  if (Runs.empty() && isFromListener(Context.Finding))
    return Text + commands(Context, Case) + "\n";
  if (Runs.empty())
    return Text + showFailure(Context, Case);
  return fmt::format(R"sh({}{}
{}{}
# A tool that fails prints no code, which must not pass for a difference.
[ -s "$work/a" ] && [ -s "$work/b" ] || exit 1
! diff -u "$work/a" "$work/b"
)sh",
                     Text, MakeWorkFolder,
                     Context.isVariance() ? checkTwins(Context, Case) : "",
                     Runs);
}

std::string pastedScript(const ReproContext &Context, const ReproCase &Case) {
  std::string Text = setUpCommands(Context, Case);
  std::string Runs = runBoth(Context, Case);
  if (Runs.empty())
    return Text + commands(Context, Case) + "\n";
  return Text + MakeWorkFolder + Runs + R"sh(diff -u "$work/a" "$work/b")sh" +
         "\n";
}

} // namespace passblame
