#include "client/searches/repro/Script.h"

#include "pipelines/blame/Symptom.h"
#include "support/repro/Commands.h"
#include "support/repro/CompilerCommands.h"
#include "support/text/Phrases.h"

#include <absl/strings/ascii.h>
#include <cmath>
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
    // One pass needs far less time than a whole run may.
    double Seconds = Context.request().timeout_seconds();
    if (Case.Spec.form() == v1::Reproducer::FORM_ALONE)
      Seconds = std::min(Seconds, 10.0);
    // The tool's own code takes address space too.
    constexpr uint64_t CodeMib = 512;
    Limits =
        fmt::format("ulimit -S -t {}\nulimit -v {}\n", std::ceil(Seconds),
                    (Context.request().memory_limit_mib() + CodeMib) * 1024);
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

/// A tool that fails prints no code, which must not pass for a difference.
static constexpr const char *CompareResults = R"sh(
[ -s "$work/a" ] && [ -s "$work/b" ] || exit 1
! diff -u "$work/a" "$work/b"
)sh";

static std::string showVariance(const ReproContext &Context,
                                const ReproCase &Case) {
  return fmt::format(
      R"sh(
before() {{ {before}; }}
after() {{ {after}; }}

# The two inputs differ in debug info only.
before <{plain} >"$work/a"
before <{debug} >"$work/b"
cmp "$work/a" "$work/b" || exit 1

after <{plain} >"$work/a"
after <{debug} >"$work/b"{compare})sh",
      "before"_a = codeBefore(Context, Case),
      "after"_a = codeAfter(Context, Case), "plain"_a = Case.plainName(),
      "debug"_a = Case.inputName(), "compare"_a = CompareResults);
}

static std::string showNondeterminism(const ReproContext &Context,
                                      const ReproCase &Case) {
  return fmt::format(R"sh(
after() {{ {after}; }}

after <{input} >"$work/a"
tries=0
while after <{input} >"$work/b" && cmp -s "$work/a" "$work/b" && [ $tries -lt 40 ]; do
  tries=$((tries + 1))
done{compare})sh",
                     "after"_a = codeAfter(Context, Case),
                     "input"_a = Case.inputName(),
                     "compare"_a = CompareResults);
}

static std::string showMiscompile(const ReproContext &Context,
                                  const ReproCase &Case) {
  auto Limited = [&](unsigned Limit, const std::string &More = "") {
    std::string Option =
        forLlvm(Context, fmt::format("-opt-bisect-limit={}", Limit));
    return codeAfter(Context, Case, Option + More + " 2>/dev/null");
  };
  const v1::Finding &Finding = Context.Finding;
  std::string Before = codeBefore(Context, Case),
              After = codeAfter(Context, Case);
  const char *Note = "Only your test can tell that the change is wrong; this "
                     "shows the change.";
  if (Finding.has_counterexample()) {
    Note =
        "This shows the change; report.md has the input on which it is wrong.";
  } else if (!Finding.has_opt_bisect_limit()) {
    // Instruction selection cannot be skipped, but its optimisations can.
    Before = Limited(0, forLlvm(Context, "-combiner-disabled"));
    After = Limited(0);
  } else if (Case.Spec.form() != v1::Reproducer::FORM_ALONE) {
    unsigned Limit = Finding.opt_bisect_limit();
    if (Context.compiler().empty())
      Limit -= Finding.bisect_offset();
    Before = Limited(Limit - 1);
    After = Limited(Limit);
  }
  return fmt::format(
      R"sh(
# {note}
before() {{ {before}; }}
after() {{ {after}; }}

before <{input} >"$work/a"
after <{input} >"$work/b"{compare})sh",
      "note"_a = Note, "before"_a = Before, "after"_a = After,
      "input"_a = Case.inputName(), "compare"_a = CompareResults);
}

std::string script(const ReproContext &Context, const ReproCase &Case) {
  std::string Text = fmt::format(
      R"sh(#!/bin/sh
# LLVM {version}: {headline}
# Exits with 0 exactly when {shows}. Set LLVM_BIN to try another LLVM.
tools={tools}
PATH=${{LLVM_BIN:-$tools}}:$PATH
CDPATH='' cd -- "$(dirname -- "$0")" || exit 2
)sh",
      "version"_a = oneLine(Context.Report.llvm_version()),
      "headline"_a = oneLine(passName(Context.Finding) + " " +
                             describeFault(Context.Finding)),
      "shows"_a = Context.Finding.kind() == v1::FINDING_KIND_MISCOMPILE
                      ? "the code changes"
                      : "that shows",
      "tools"_a = shellQuote(Context.Tools));
  const char *Work = R"sh(work=${TMPDIR:-/tmp}/repro.$$
mkdir -m 700 "$work" || exit 2
trap 'rm -r "$work"' EXIT
)sh";
  switch (Context.Finding.kind()) {
  case v1::FINDING_KIND_DEBUG_VARIANCE:
    return Text + Work + showVariance(Context, Case);
  case v1::FINDING_KIND_NONDETERMINISM:
    return Text + Work + showNondeterminism(Context, Case);
  case v1::FINDING_KIND_MISCOMPILE:
    return Text + Work + showMiscompile(Context, Case);
  default:
    return Text + showFailure(Context, Case);
  }
}

} // namespace passblame
