#include "support/text/Phrases.h"

#include "support/text/EnumNames.h"
#include "support/text/Regressions.h"
#include "support/text/Twins.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

namespace passblame {

using Words = std::vector<std::string>;

const std::string &demangled(const v1::Finding &Finding,
                             const std::string &Name) {
  auto Found = Finding.demangled().find(Name);
  return Found == Finding.demangled().end() ? Name : Found->second;
}

const std::string &functionName(const v1::Finding &Finding) {
  return demangled(Finding, Finding.function());
}

const char *describeFault(const v1::Finding &Finding) {
  if (Finding.guilt() == v1::GUILT_EXPOSES)
    return "exposes a bug in the code generator";
  if (Finding.guilt() == v1::GUILT_CAUSES_OR_EXPOSES)
    return "causes or exposes the test's failure";
  switch (Finding.kind()) {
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
    return Finding.has_counterexample() ? "produces wrong code"
                                        : "makes the test fail";
  case v1::FINDING_KIND_DEBUG_LOSS:
    return "loses debug info";
  case v1::FINDING_KIND_METADATA_LOSS:
    return "loses metadata";
  case v1::FINDING_KIND_REGRESSION:
    return describeEffect(Finding.regression());
  default:
    return "fails";
  }
}

std::string headline(const v1::Finding &Finding) {
  return oneLine(fmt::format(
      "{} {}{}{}", passName(Finding), describeFault(Finding),
      Finding.function().empty() ? "" : " in ", functionName(Finding)));
}

static std::string debugInfoName(const v1::Report &Report) {
  return Report.debug_info() == v1::DEBUG_INFO_ORIGINAL
             ? "its own debug info"
             : "synthetic debug info";
}

std::string twinName(const v1::Finding &Finding, const v1::Report &Report) {
  if (isRegression(Finding))
    return "";
  if (Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE)
    return "with and without " + debugInfoName(Report);
  switch (Finding.twin()) {
  case v1::TWIN_DEBUG:
    return "with " + debugInfoName(Report);
  case v1::TWIN_PLAIN:
  case v1::TWIN_BOTH:
    return describeTwin(Finding.twin());
  default:
    return "debug info neither added nor removed";
  }
}

std::string bisectOption(const v1::Finding &Finding) {
  if (!Finding.has_opt_bisect_limit())
    return "";
  std::string Start = spell(Finding.stage()) + " ";
  if (Finding.compiler() == "rustc")
    Start = "rustc -Zno-parallel-backend -Cllvm-args=";
  else if (Finding.has_bisect_offset())
    Start =
        (Finding.compiler().empty() ? "clang" : oneLine(Finding.compiler())) +
        " -mllvm ";
  return fmt::format("{}-opt-bisect-limit={}", Start,
                     Finding.opt_bisect_limit());
}

/// Returns "1st", "2nd", "11th" and so on.
static std::string ordinal(unsigned Number) {
  static constexpr const char *Endings[] = {"th", "st", "nd", "rd"};
  unsigned LastDigit = Number % 10;
  bool IsTeen = Number % 100 / 10 == 1;
  return fmt::format("{}{}", Number,
                     IsTeen || LastDigit > 3 ? "th" : Endings[LastDigit]);
}

std::string describePosition(const v1::Finding &Finding) {
  Words Parts{Finding.pass().empty() ? "" : Finding.pass_label()};
  if (Finding.execution())
    Parts.push_back(fmt::format("pass {} of the run", Finding.execution()));
  if (Finding.occurrence() > 1)
    Parts.back() +=
        fmt::format(" (its {} run{})", ordinal(Finding.occurrence()),
                    Finding.function().empty() ? "" : " on this function");
  Parts.push_back(bisectOption(Finding));
  return join(Parts);
}

std::string describeSetup(const v1::Report &Report) {
  constexpr size_t MaxPipeline = 60;
  std::string Llvm = "LLVM " + Report.llvm_version();
  if (Report.engine() == v1::ENGINE_STOCK)
    Llvm += Report.from_client() && isOwnCompiler(Report.llvm())
                ? " (stock engine, run by the client)"
                : " (stock engine)";
  return join(
      {Llvm, shortened(Report.pipeline(), MaxPipeline), Report.target()});
}

std::string coverage(const v1::Report &Report) {
  if (!Report.compared().empty())
    return "compared " + Report.compared();
  Words Checks;
  for (int Check : Report.checks())
    Checks.push_back(spell(static_cast<v1::Check>(Check)));
  std::string Text = join(Checks, " and ");
  if (Report.debug_info())
    Text += " (" + debugInfoName(Report) + ")";
  if ((Report.engine() == v1::ENGINE_STOCK || Report.has_judged()) &&
      !Report.executions())
    return Text;
  return Text + " over " +
         count(Report.executions(), "pass execution", "pass executions");
}

std::string commandLine(const v1::Request &Request, bool WithInput) {
  if (Request.has_origin())
    return Request.origin().command();
  if (const std::string &After = Request.edit().after(); Request.has_edit())
    return "passblame judge " + shellQuote(Request.module().name()) +
           (After.empty() ? "" : " " + shellQuote(After));
  std::string Line = spell(Request.tool());
  for (const std::string &Plugin : Request.plugins())
    Line += " " + shellQuote("-load-pass-plugin=" + Plugin);
  for (const std::string &Argument : Request.arguments())
    Line += " " + shellQuote(Argument);
  if (WithInput && Request.module().name() != "<stdin>")
    Line += " " + shellQuote(Request.module().name());
  if (Request.codegen())
    Line += " | llc";
  return Request.has_codegen_level()
             ? fmt::format("{} -O{}", Line, Request.codegen_level())
             : Line;
}

std::string howToGetWorker(const std::string &Name) {
  std::string Stock =
      "--llvm DIR runs any LLVM's own programs, without a worker";
  if (int Major = 0; absl::SimpleAtoi(Name, &Major) && Major < OldestLlvm)
    return fmt::format("a worker needs LLVM {} or later, but {}", OldestLlvm,
                       Stock);
  // These are the versions that Debian 12 has.
  bool IsPackaged = Name == "19" || Name == "22";
  return fmt::format(
      "in passblame's source, ./bootstrap build --llvm {} builds one, and {}",
      IsPackaged ? "19,22" : "DIR", Stock);
}

std::string describeProgress(const v1::Job &Job) {
  const v1::Progress &Now = Job.progress();
  if (Now.execution() == 0)
    return spell(Job.state());
  return fmt::format("run {} ({}), pass {}: {}{}{}", Now.run(),
                     describeTwin(Now.twin()), Now.execution(),
                     Now.pass_label(), Now.function().empty() ? "" : " on ",
                     Now.function());
}

std::string outcome(const v1::Job &Job) {
  return Job.state() == v1::JOB_STATE_DONE ? spell(Job.report().verdict())
                                           : spell(Job.state());
}

} // namespace passblame
