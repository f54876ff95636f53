#include "support/repro/Script.h"

#include "support/repro/Signature.h"
#include "support/text/Phrases.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <cmath>
#include <fmt/format.h>

namespace passblame {

using namespace fmt::literals;

static std::string toolWithFlags(const Setting &Given, const Case &Tried) {
  std::string Line = Given.isInOpt() ? "opt" : "llc";
  for (const std::string &Plugin : Given.request().plugins())
    Line +=
        " " + shellQuote((Given.isInOpt() ? "-load-pass-plugin=" : "-load=") +
                         Plugin);
  for (const std::string &Flag : Given.Flags) {
    // A single pass has no extension points.
    bool IsIdle = Tried.Shape.form() == v1::Reproducer::FORM_ALONE &&
                  Flag.starts_with("-passes-ep-") &&
                  Flag.find('=') != std::string::npos;
    if (!IsIdle)
      Line += " " + shellQuote(Flag);
  }
  return Tried.isMachineIR() ? Line + " -x mir" : Line;
}

std::string toolCommand(const Setting &Given, const Case &Tried) {
  std::string Line = toolWithFlags(Given, Tried);
  for (const std::string &Option : Tried.passOptions())
    Line += " " + shellQuote(Option);
  return Line;
}

std::string stripCommand(const Setting &Given, const Case &Tried) {
  if (!Tried.isMachineIR())
    return "opt -strip-debug -preserve-ll-uselistorder -S";
  return toolWithFlags(Given, Tried) +
         " -run-pass=mir-strip-debug -mir-strip-debugify-only=0" +
         (Given.Finding.caused_by_cfi() ? " | grep -v CFI_INSTRUCTION" : "");
}

// Filters that leave only the code, without debug info, names and numbering.
static constexpr const char *CodeOfIR =
    "opt -strip-debug -strip-named-metadata "
    "-passes=strip,strip-dead-prototypes "
    "-S | sed -e '/^source_filename/d' -e 's/ *;.*//'";
static constexpr const char *CodeOfMachineIR =
    R"(sed -n -e '/^failedISel/p' -e '/^body:/,/^\.\.\./p' | )"
    R"(sed -e '/DBG_/d' -e '/CFI_INSTRUCTION/d' -e '/liveins:/d' -e '/^ *$/d' )"
    R"(-e 's/,* *debug-[a-z-]* .*//' -e 's/ :: .*//' -e 's/ *[{(]%ir-block.*//' )"
    R"(-e 's/killed //g' -e 's/dead //g' -e 's/\([%!]\)[0-9][0-9]*/\1/g' -e 's/ *{*$//')";
static constexpr const char *CodeOfObject =
    R"(llvm-objdump -d -s --no-leading-addr - | )"
    R"(awk '/ of section / { keep = /^Dis|[ ,][._]+(gcc_except|ARM.extab|(ro|[rsx])?data|const)/ } keep' | )"
    R"(sed -e '/:$/d' -e '/^$/d' -e 's/<.*>//')";

static bool stopsEarly(const v1::Reproducer &Shape) {
  return !(Shape.stop_before() + Shape.stop_after() + Shape.run_pass()).empty();
}

/// Runs the case's passes on standard input, and prints the resulting code.
static std::string codeAfter(const Setting &Given, const Case &Tried,
                             const std::string &More = "") {
  std::string Run = toolCommand(Given, Tried) + More;
  if (Given.isInOpt())
    return Run + " | " + CodeOfIR;
  if (!stopsEarly(Tried.Shape))
    return Run + " -filetype=obj | " + CodeOfObject;
  Run += " -filetype=asm | ";
  return Tried.Shape.ends_in_ir() ? Run + IRInMachineIR + " | " + CodeOfIR
                                  : Run + CodeOfMachineIR;
}

static std::string codeBefore(const Case &Tried) {
  return Tried.isMachineIR() ? CodeOfMachineIR : CodeOfIR;
}

std::string failingCommand(const Setting &Given, const Case &Tried,
                           const std::string &Input) {
  std::string Run = toolCommand(Given, Tried);
  v1::FindingKind Kind = Given.Finding.kind();
  if (Given.isInOpt())
    return fmt::format("{}{} -disable-output {}", Run,
                       Kind == v1::FINDING_KIND_VERIFIER ? " -verify-each" : "",
                       Input);
  if (Kind == v1::FINDING_KIND_MACHINE_VERIFIER)
    Run += " -verify-machineinstrs";
  // llc does not verify between its IR passes, but it does verify its input.
  if (Kind == v1::FINDING_KIND_VERIFIER && Tried.Shape.ends_in_ir())
    return fmt::format("{} -o - {} | {}opt -passes=verify -disable-output", Run,
                       Input, IRInMachineIR);
  return fmt::format("{} -o /dev/null {}", Run, Input);
}

/// The log may quote the module, so the script keeps only printable ASCII of
/// it.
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

static std::string showFailure(const Setting &Given, const Case &Tried) {
  Symptom Shown = symptomOf(Given.Finding);
  std::string Limits, Test;
  if (!Shown.Text.empty()) {
    Test = contains(Shown.Text);
  } else if (!Shown.Signal.empty()) {
    Test = diedOf(Shown.Signal);
  } else if (!Shown.Status.empty()) {
    Test =
        fmt::format("[ $status = {} ] && [ \"$({} -o - {} | wc -c)\" -eq 0 ]",
                    Shown.Status, toolCommand(Given, Tried), Tried.inputName());
  } else {
    // One pass needs far less time than a whole run may.
    double Seconds = Given.request().timeout_seconds();
    if (Tried.Shape.form() == v1::Reproducer::FORM_ALONE)
      Seconds = std::min(Seconds, 10.0);
    // The tool's own code takes address space too.
    constexpr uint64_t CodeMib = 512;
    Limits = fmt::format("ulimit -S -t {}\nulimit -v {}\n", std::ceil(Seconds),
                         (Given.request().memory_limit_mib() + CodeMib) * 1024);
    Test = fmt::format("{{ {}; }} ||\n  {}", diedOf("XCPU"),
                       contains("out of memory"));
  }
  // llc's stack dump names the pass that was running.
  if (Given.Finding.kind() == v1::FINDING_KIND_CRASH && !Given.isInOpt() &&
      Tried.Shape.form() != v1::Reproducer::FORM_ALONE &&
      !Given.Finding.function().empty() && Shown.Status.empty())
    Test += " &&\n  " + contains("'" + Given.Finding.pass_label() + "'");

  return fmt::format(
      R"sh(
# The input itself is valid.
{valid} {input} || exit 1

ulimit -c 0
{limits}log=$( ({run}) 2>&1)
status=$?
log=$(printf '%s\n' "$log" | LC_ALL=C tr -c '\t\n -~' '[?*]')
printf '%s\n' "$log"
{test}
)sh",
      "valid"_a = Tried.isMachineIR() ? toolWithFlags(Given, Tried) +
                                            " -run-pass=none -o /dev/null"
                                      : "opt -passes=verify -disable-output",
      "input"_a = Tried.inputName(), "limits"_a = Limits,
      "run"_a = failingCommand(Given, Tried, Tried.inputName()),
      "test"_a = Test);
}

/// A tool that fails prints no code, which must not pass for a difference.
static constexpr const char *CompareResults = R"sh(
[ -s "$work/a" ] && [ -s "$work/b" ] || exit 1
! diff -u "$work/a" "$work/b"
)sh";

static std::string showVariance(const Setting &Given, const Case &Tried) {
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
      "before"_a = codeBefore(Tried), "after"_a = codeAfter(Given, Tried),
      "plain"_a = Tried.plainName(), "debug"_a = Tried.inputName(),
      "compare"_a = CompareResults);
}

static std::string showNondeterminism(const Setting &Given, const Case &Tried) {
  return fmt::format(R"sh(
after() {{ {after}; }}

after <{input} >"$work/a"
tries=0
while after <{input} >"$work/b" && cmp -s "$work/a" "$work/b" && [ $tries -lt 40 ]; do
  tries=$((tries + 1))
done{compare})sh",
                     "after"_a = codeAfter(Given, Tried),
                     "input"_a = Tried.inputName(),
                     "compare"_a = CompareResults);
}

static std::string showMiscompile(const Setting &Given, const Case &Tried) {
  auto Limited = [&](unsigned Limit, const char *More = "") {
    return codeAfter(
        Given, Tried,
        fmt::format(" -opt-bisect-limit={}{} 2>/dev/null", Limit, More));
  };
  const v1::Finding &Finding = Given.Finding;
  std::string Before = codeBefore(Tried), After = codeAfter(Given, Tried);
  if (!Finding.has_opt_bisect_limit()) {
    // Instruction selection cannot be skipped, but its optimisations can.
    Before = Limited(0, " -combiner-disabled");
    After = Limited(0);
  } else if (Tried.Shape.form() != v1::Reproducer::FORM_ALONE) {
    unsigned Limit = Finding.opt_bisect_limit() - Finding.bisect_offset();
    Before = Limited(Limit - 1);
    After = Limited(Limit);
  }
  return fmt::format(
      R"sh(
# Only your test can tell that the change is wrong; this shows the change.
before() {{ {before}; }}
after() {{ {after}; }}

before <{input} >"$work/a"
after <{input} >"$work/b"{compare})sh",
      "before"_a = Before, "after"_a = After, "input"_a = Tried.inputName(),
      "compare"_a = CompareResults);
}

std::string script(const Setting &Given, const Case &Tried) {
  std::string Text = fmt::format(
      R"sh(#!/bin/sh
# LLVM {version}: {headline}
# Exits with 0 exactly when that shows. Set LLVM_BIN to try another LLVM.
tools={tools}
PATH=${{LLVM_BIN:-$tools}}:$PATH
CDPATH='' cd -- "$(dirname -- "$0")" || exit 2
)sh",
      "version"_a = oneLine(Given.Report.llvm_version()),
      "headline"_a =
          oneLine(passName(Given.Finding) + " " + offence(Given.Finding)),
      "tools"_a = shellQuote(Given.Tools));
  const char *Work = R"sh(work=${TMPDIR:-/tmp}/repro.$$
mkdir -m 700 "$work" || exit 2
trap 'rm -r "$work"' EXIT
)sh";
  switch (Given.Finding.kind()) {
  case v1::FINDING_KIND_DEBUG_VARIANCE:
    return Text + Work + showVariance(Given, Tried);
  case v1::FINDING_KIND_NONDETERMINISM:
    return Text + Work + showNondeterminism(Given, Tried);
  case v1::FINDING_KIND_MISCOMPILE:
    return Text + Work + showMiscompile(Given, Tried);
  default:
    return Text + showFailure(Given, Tried);
  }
}

std::vector<std::string> comparison(const Setting &Given, const Case &Tried,
                                    const std::string &Source,
                                    const std::string &Stem) {
  std::string After = codeAfter(Given, Tried);
  std::string Strip =
      Given.isVariance() ? stripCommand(Given, Tried) + " | " : "";
  return {fmt::format("cat {} | {}{} > {}.a", Source, Strip, After, Stem),
          fmt::format("cat {} | {} > {}.b", Source, After, Stem),
          fmt::format("diff {0}.a {0}.b", Stem)};
}

std::string commands(const Setting &Given, const Case &Found) {
  std::string Run = toolCommand(Given, Found) + (Given.isInOpt() ? " -S" : "");
  switch (Given.Finding.kind()) {
  case v1::FINDING_KIND_DEBUG_VARIANCE:
    return fmt::format("{0} -o - {1}\n{0} -o - {2}", Run, Found.plainName(),
                       Found.inputName());
  case v1::FINDING_KIND_NONDETERMINISM:
  case v1::FINDING_KIND_MISCOMPILE:
    return Run + " -o - " + Found.inputName();
  default:
    return failingCommand(Given, Found, Found.inputName());
  }
}

v1::Reproducer withCommands(const Setting &Given, v1::Reproducer Stored) {
  Case Shown{Stored};
  Stored.mutable_input()->set_name(Shown.inputName());
  if (Given.findUnsafe(Shown))
    Stored.clear_commands();
  else if (Given.isVariance())
    Stored.set_commands(
        join(comparison(Given, Shown, Shown.inputName(), "code"), "\n"));
  else
    Stored.set_commands(commands(Given, Shown));
  return Stored;
}

std::vector<std::string> runLines(const Setting &Given, const Case &Tried) {
  // Stand-ins for lit's own substitutions, which no command can contain.
  const std::string Source(1, '\0'), Temporary(2, '\0');
  std::vector<std::string> Lines{failingCommand(Given, Tried, Source)};
  if (Given.isVariance() ||
      Given.Finding.kind() == v1::FINDING_KIND_NONDETERMINISM)
    Lines = comparison(Given, Tried, Source, Temporary);
  else if (Given.Finding.kind() == v1::FINDING_KIND_MISCOMPILE)
    Lines = {fmt::format("{}{} -o - {} | FileCheck {}",
                         toolCommand(Given, Tried),
                         Given.isInOpt() ? " -S" : "", Source, Source)};
  for (std::string &Line : Lines)
    Line = absl::StrReplaceAll(Line, {{"%", "%%"},
                                      {Temporary, "%t"},
                                      {Source, "%s"},
                                      {"\n", " "},
                                      {"=side-", "=%S/side-"},
                                      {" side-", " %S/side-"}});
  return Lines;
}

} // namespace passblame
