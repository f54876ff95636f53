#include "support/repro/RegressionScript.h"

#include "support/LlvmVersions.h"
#include "support/repro/Commands.h"
#include "support/repro/Script.h"
#include "support/text/Phrases.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

using namespace fmt::literals;

ReproContext sideOf(const v1::Sighting &Seen, bool IsA,
                    const Consent &Allowed) {
  const v1::Baseline &Baseline = Seen.job().request().baseline();
  const v1::Request &Request = IsA ? Baseline.request() : Seen.job().request();
  v1::Sighting Side;
  *Side.mutable_job()->mutable_request() = Request;
  Side.mutable_finding()->set_stage(Request.tool());
  Side.mutable_finding()->set_twin(v1::TWIN_AS_GIVEN);
  v1::Report &Report = *Side.mutable_job()->mutable_report() =
      Seen.job().report();
  Report.clear_findings();
  if (IsA) {
    Report.set_llvm_version(Baseline.llvm_version());
    Report.set_pipeline(Baseline.pipeline());
  }
  return ReproContext(Side, Allowed);
}

/// Passes \p Input through the filters \p Stages, into the file with the ending
/// .out. In a pipe, a failure of an early one would go unseen.
static std::string chain(const std::vector<std::string> &Stages,
                         std::string Input, const std::string &Stem) {
  std::vector<std::string> Lines;
  for (const std::string &Stage : Stages) {
    std::string Output = Stem + (&Stage == &Stages.back()
                                     ? ".out"
                                     : "." + std::to_string(Lines.size() + 1));
    Lines.push_back(
        fmt::format("{} <{} >{}", Stage, std::exchange(Input, Output), Output));
  }
  return join(Lines, " &&\n  ");
}

namespace {

/// Writes the commands of one compilation. All that they leave is in files
/// whose names start with a stem.
class Commands {
public:
  Commands(const RegressionCase &Case, bool IsA)
      : Side(IsA ? Case.A : Case.B), Input(IsA ? Case.InputOfA : Case.InputOfB),
        Letter(IsA ? "A" : "B"), Metric(Case.Finding.regression().metric()) {}

  std::string whole(const std::string &Stem) const {
    if (!Side.compiler().empty())
      return chain({clang(Stem)}, Input, Stem);
    std::vector<std::string> Stages;
    if (hasOptimizer())
      Stages.push_back(opt("", Stem));
    if (hasCodegen())
      Stages.push_back(llc("", Stem));
    Stages.back() += outputForm();
    return chain(Stages, Input, Stem);
  }

  std::string opt(const std::string &More, const std::string &Stem) const {
    std::string Line = tool(toolCommand(Side, {Side.Whole})) + More;
    if (Metric == v1::METRIC_VECTORIZATION)
      Line += fmt::format(" -pass-remarks-output={}.{}.yaml", Stem, Letter);
    return Line + timing(Stem);
  }

  std::string llc(const std::string &More, const std::string &Stem) const {
    ReproContext InLlc = Side;
    if (hasOptimizer()) {
      const v1::Request Part = codegenPart(Side.request());
      InLlc.Finding.set_stage(v1::TOOL_LLC);
      InLlc.Flags.assign(Part.arguments().begin(), Part.arguments().end());
      InLlc.Whole.clear_pipeline();
    }
    if (Metric != v1::METRIC_TEST)
      std::erase_if(InLlc.Flags, [](const std::string &Flag) {
        return Flag.starts_with("-filetype=");
      });
    return tool(toolCommand(InLlc, {InLlc.Whole})) + More + timing(Stem);
  }

  /// The option for the last command.
  const char *outputForm() const {
    if (!hasCodegen())
      return " -S";
    return Metric == v1::METRIC_TEST ? "" : " -filetype=obj";
  }

  std::string tool(const std::string &Line) const {
    return fmt::format("\"${}\"/{}", Letter, Line);
  }

  std::vector<std::string> neededTools() const {
    if (!Side.compiler().empty())
      return {Side.compiler()};
    std::vector<std::string> Tools;
    if (hasOptimizer())
      Tools.emplace_back("opt");
    if (hasCodegen())
      Tools.emplace_back("llc");
    return Tools;
  }

  bool hasOptimizer() const { return Side.request().tool() != v1::TOOL_LLC; }
  bool hasCodegen() const {
    return (!hasOptimizer() || Side.request().codegen()) &&
           Metric != v1::METRIC_VECTORIZATION;
  }

  const ReproContext &Side;
  const std::string Input;

private:
  std::string timing(const std::string &Stem) const {
    return Metric == v1::METRIC_COMPILE_TIME
               ? fmt::format(" -time-passes 2>>{}.times", Stem)
               : "";
  }

  std::string clang(const std::string &Stem) const {
    ReproContext Readable = Side;
    if (Metric == v1::METRIC_SIZE) {
      std::ranges::replace(Readable.Flags, "-S", "-emit-obj");
      std::ranges::replace(Readable.Flags, "-emit-llvm-bc", "-emit-llvm");
    }
    std::string Line = tool(toolWithFlags(Readable, {}));
    if (Metric == v1::METRIC_VECTORIZATION)
      Line += fmt::format(" -opt-record-file {}.{}.yaml", Stem, Letter);
    if (Metric == v1::METRIC_COMPILE_TIME)
      Line += " -mllvm" + timing(Stem);
    return Line + " -o - -";
  }

  const char *Letter;
  const v1::Metric Metric;
};

} // namespace

/// The options in a stored finding are data, so only these forms are taken.
static std::string rangeOption(const std::string &Stored) {
  return Stored.starts_with("-stop-") || Stored.starts_with("-start-")
             ? " " + shellQuote(Stored)
             : "";
}

static std::string crossingCommand(const RegressionCase &Case,
                                   const v1::MetricGap::Crossing &At,
                                   const std::string &Stem) {
  bool DoesAStart = Case.Finding.regression().does_a_start();
  ReproContext A = Case.A, B = Case.B;
  bool IsInOpt = Case.Finding.stage() == v1::TOOL_OPT;
  bool TracksAssignments = IsInOpt && numberAsClang(DoesAStart ? A : B);
  if (IsInOpt)
    numberAsClang(DoesAStart ? B : A);
  RegressionCase Numbered{A, B, Case.Finding, Case.InputOfA, Case.InputOfB};
  Commands First(Numbered, DoesAStart), Second(Numbered, !DoesAStart);
  if (!First.Side.compiler().empty() || !Second.Side.compiler().empty())
    return "";
  std::vector<std::string> Stages;
  if (TracksAssignments)
    Stages.push_back(First.tool("opt -passes=declare-to-assign"));
  if (IsInOpt) {
    if (!hasChange(Second.Side.Report.llvm_version(),
                   LlvmChange::OptBisectTakesRanges))
      return "";
    Stages.push_back(First.opt(
        fmt::format(" -opt-bisect-limit={} 2>/dev/null", At.limit()), Stem));
    Stages.push_back(Second.opt(
        fmt::format(" -opt-bisect={}{}{}-2000000000 2>/dev/null",
                    fmt::join(At.keep(), ","), At.keep().empty() ? "" : ",",
                    uint64_t{At.skip()} + 1),
        Stem));
  } else if (First.hasOptimizer()) {
    Stages.push_back(First.opt("", Stem));
  }
  std::string Start = rangeOption(At.start());
  if (!At.stop().empty()) {
    Stages.push_back(
        First.llc(rangeOption(At.stop()) + " -simplify-mir", Stem));
    if (At.is_in_ir())
      Stages.emplace_back(IRInMachineIR);
    else
      Start += " -x mir";
  }
  if (Second.hasCodegen())
    Stages.push_back(Second.llc(Start, Stem));
  Stages.back() += Second.outputForm();
  return chain(Stages, First.Input, Stem);
}

std::string regressionCommands(const RegressionCase &Case) {
  return Commands(Case, true).whole("a") + "\n" +
         Commands(Case, false).whole("b");
}

std::string crossingCommands(const RegressionCase &Case) {
  std::vector<std::string> Lines;
  for (const v1::MetricGap::Crossing &At :
       Case.Finding.regression().crossings())
    Lines.push_back(
        crossingCommand(Case, At, Lines.empty() ? "before" : "after"));
  return join(Lines, "\n");
}

/// Prints the figure of the files with the stem $1. It finds the name of the
/// function or the pass in $NAME.
static std::string figureCommand(v1::Unit Unit) {
  switch (Unit) {
  case v1::UNIT_BYTES:
    return R"sh(printf '%d\n' "$(readelf -s -W "$1.out" |
    awk '$4 == "FUNC" && $NF == ENVIRON["NAME"] { size = $3 } END { print size ? size : 0 }')")sh";
  case v1::UNIT_INSTRUCTIONS:
    return R"sh(tr -d '"' <"$1.out" | awk '/^define / { inside = index($0, "@" ENVIRON["NAME"] "(") }
    /^}/ { inside = 0 }
    inside && /^  [^] ]/ && !/@llvm[.]dbg[.]/ { size++ }
    END { print size + 0 }')sh";
  case v1::UNIT_LOOPS:
  case v1::UNIT_TREES:
    return fmt::format(
        R"sh(cat "$1".*.yaml | tr -d "'\"" | awk '/^--- / {{ passed = /Passed/ }}
    $1 == "Pass:" && $2 != "{}" || $1 == "Name:" && $2 == "Interleaved" {{ passed = 0 }}
    passed && $1 == "Function:" && $2 == ENVIRON["NAME"] {{ found++ }}
    END {{ print found + 0 }}')sh",
        Unit == v1::UNIT_LOOPS ? "loop-vectorize" : "slp-vectorizer");
  case v1::UNIT_SECONDS:
    return R"sh(sed -e 's/ #[0-9]*$//' -e 's/( *[0-9.]*%)/|/g' "$1.times" |
    awk -F ' *[|] *' '$NF == ENVIRON["NAME"] { time += $(NF - 2) } END { print time + 0 }')sh";
  default:
    return R"sh(cksum <"$1.out")sh";
  }
}

static std::string nameToLookFor(const v1::Finding &Finding) {
  v1::Unit Unit = Finding.regression().unit();
  if (Unit != v1::UNIT_INSTRUCTIONS)
    return Unit == v1::UNIT_SECONDS ? Finding.pass_label() : Finding.function();
  // As IR prints it.
  std::string Name;
  for (char Each : Finding.function())
    if (Each == '\\')
      Name += "\\\\";
    else if (absl::ascii_isprint(Each) && Each != '"')
      Name += Each;
    else
      Name += fmt::format("\\{:02X}", static_cast<unsigned char>(Each));
  return Name;
}

static std::string testOfGap(const RegressionCase &Case) {
  const v1::Baseline &Thresholds = Case.B.request().baseline();
  switch (Case.Finding.regression().metric()) {
  case v1::METRIC_VECTORIZATION:
    return R"sh([ "$b" -lt "$a" ])sh";
  case v1::METRIC_TEST:
    return R"sh([ "$a" != "$b" ])sh";
  default:
    // One run is less exact than the best of several.
    double Leeway = Thresholds.metric() == v1::METRIC_COMPILE_TIME ? 0.5 : 1;
    return fmt::format(
        R"sh(awk "BEGIN {{ exit ($b > $a && $b - $a >= {} && 100 * ($b - $a) >= {} * $a) ? 0 : 1 }}")sh",
        Leeway * Thresholds.min_growth(), Leeway * Thresholds.min_percent());
  }
}

std::string pastedRegressionScript(const RegressionCase &Case) {
  const v1::MetricGap &Gap = Case.Finding.regression();
  std::string Crossings;
  for (bool IsBefore = true;
       const v1::MetricGap::Crossing &At : Gap.crossings()) {
    const char *When = std::exchange(IsBefore, false) ? "before" : "after";
    if (std::string Line =
            crossingCommand(Case, At, fmt::format("\"$work\"/{}", When));
        !Line.empty())
      Crossings += fmt::format("{0} &&\n  echo \"crossing over {1} the pass: "
                               "$(figure \"$work\"/{1})\"\n",
                               Line, When);
  }
  std::string OfB = Commands(Case, false).whole("\"$work\"/b");
  std::string Ending = fmt::format(R"sh({} || exit 1
b=$(figure "$work"/b)
echo "B: $b"
{}{})sh",
                                   OfB, Crossings, testOfGap(Case));
  if (Gap.is_endless())
    Ending = fmt::format(R"sh((ulimit -c 0; {}; {})
ended=$?
[ $ended -gt 128 ] && [ "$(kill -l $ended)" = XCPU ] || grep -q 'out of memory' "$work"/b.times)sh",
                         limitCommands(Case.B.request().timeout_seconds(),
                                       Case.B.request().memory_limit_mib()),
                         OfB);
  std::string Checks =
      requireTools("BASELINE_BIN", Commands(Case, true).neededTools()) +
      requireTools("LLVM_BIN", Commands(Case, false).neededTools());
  return fmt::format(
      R"sh({checks}A=${{BASELINE_BIN:-{tools_of_a}}}
B=${{LLVM_BIN:-{tools_of_b}}}
{make_work}
export NAME={name}
figure() {{
  {figure}
}}

{of_a} || exit 1
a=$(figure "$work"/a)
echo "A: $a"
{ending}
)sh",
      "checks"_a = Checks, "tools_of_a"_a = shellQuote(Case.A.Tools),
      "tools_of_b"_a = shellQuote(Case.B.Tools), "make_work"_a = MakeWorkFolder,
      "name"_a = shellQuote(nameToLookFor(Case.Finding)),
      "figure"_a = figureCommand(Gap.unit()),
      "of_a"_a = Commands(Case, true).whole("\"$work\"/a"),
      "ending"_a = Ending);
}

std::string regressionScript(const RegressionCase &Case) {
  const v1::MetricGap &Gap = Case.Finding.regression();
  return fmt::format(R"sh(#!/bin/sh
# {headline}
# A is {name_of_a}, and B is {name_of_b}. Exits with 0 exactly when {success}.
# Set LLVM_BIN to try another LLVM as B, and BASELINE_BIN as A.
CDPATH='' cd -- "$(dirname -- "$0")" || exit 2
{commands})sh",
                     "headline"_a = headline(Case.Finding),
                     "name_of_a"_a = oneLine(Gap.name_of_a()),
                     "name_of_b"_a = oneLine(Gap.name_of_b()),
                     "success"_a = Gap.metric() == v1::METRIC_TEST
                                       ? "their outputs differ; only your test "
                                         "can tell that B is worse"
                                       : "B is worse",
                     "commands"_a = pastedRegressionScript(Case));
}

} // namespace passblame
