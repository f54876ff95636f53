#include "pipelines/linked/drivers/Flags.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/drivers/PipelineText.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/Stderr.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/Support/Regex.h"

#include <list>

using namespace llvm;

namespace passblame {
namespace {

/// Options of the stock tools that passblame knows and does not act on.
class UnusedOptions {
public:
  UnusedOptions(StringRef Switches, StringRef WithValues) {
    for (StringRef Name : split(Switches, ' '))
      Options.emplace_back(Name, cl::ValueOptional);
    for (StringRef Name : split(WithValues, ' '))
      Options.emplace_back(Name);
  }

  std::vector<std::string> given() const {
    std::vector<std::string> Names;
    for (const auto &Option : Options)
      if (Option.getNumOccurrences())
        Names.push_back("-" + Option.ArgStr.str());
    return Names;
  }

private:
  std::list<cl::opt<std::string>> Options;
};

struct Declarations {
  Declarations() {
    if (compat::LibraryHasUseListFlags)
      return;
    UseLists.emplace_back("preserve-bc-uselistorder",
                          cl::location(Tools.BitcodeUseLists));
    UseLists.emplace_back("preserve-ll-uselistorder",
                          cl::location(Tools.TextUseLists));
  }

  Flags Tools;
  codegen::RegisterCodeGenFlags Target;
  std::list<cl::opt<bool, true>> UseLists;
  /// These change nothing that passblame reports.
  UnusedOptions Ignored{
      "f disable-output verify-each debug-pass-manager time-trace "
      "pass-remarks-with-hotness disable-pipeline-verification "
      "try-experimental-debuginfo-iterators",
      "time-trace-granularity pass-remarks-filter "
      "pass-remarks-format pass-remarks-hotness-threshold"};
  /// These ask for a file or a check that the user would miss.
  UnusedOptions IgnoredWithNote{
      "save-stats verify-debuginfo-preserve "
      "verify-each-debuginfo-preserve run-twice compile-twice",
      "time-trace-file pass-remarks-output debugify-export "
      "verify-di-preserve-export thin-link-bitcode-file "
      "split-dwarf-output time-compilations"};
  /// These would make opt or llc run other passes than passblame runs.
  UnusedOptions Unsupported{
      "enable-new-pm bugpoint-enable-legacy-pm enable-profcheck "
      "print-passes print-mir2vec print-mir2vec-vocab",
      "regalloc-npm o load load-pass-plugin"};
};

} // namespace

static Declarations &declarations() {
  static Declarations All;
  return All;
}

Flags &flags() { return declarations().Tools; }

std::vector<cl::Option *> givenDebugifyOptions() {
  std::vector<cl::Option *> Options;
  for (StringRef Name :
       {"enable-debugify", "debugify-each", "debugify-and-strip-all-safe",
        "debugify-check-and-strip-all-safe"})
    if (cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
        Option && Option->getNumOccurrences())
      Options.push_back(Option);
  return Options;
}

/// Rewords an error of LLVM's option parser, which refers to a program and a
/// help text that the user does not have here.
static Error explainParserError(StringRef ParserError) {
  SmallVector<StringRef, 3> Unknown, Near;
  if (ParserError.contains("positional arguments"))
    return reject(v1::REASON_EXTRA_ARGUMENT);
  if (!Regex("Unknown command line argument '([^']*)'")
           .match(ParserError, &Unknown))
    return reject(v1::REASON_BAD_OPTION,
                  {{"detail", Regex("^[a-z]+: ").sub("", ParserError)}});

  StringRef Pass, Suggestion;
  if (is_contained(knownPassNames(), Unknown[1].ltrim('-')))
    Pass = Unknown[1].ltrim('-');
  else if (Regex("Did you mean '([^']*)'").match(ParserError, &Near))
    Suggestion = Near[1];
  return reject(
      v1::REASON_UNKNOWN_OPTION,
      {{"option", Unknown[1]}, {"pass", Pass}, {"suggestion", Suggestion}});
}

static Error choosePipeline(Flags &Cli, v1::Tool Tool) {
  if (Tool == v1::TOOL_LLC) {
    if (Cli.Passes.getNumOccurrences())
      return reject(v1::REASON_LLC_TAKES_NO_PASSES);
    if (!Cli.Levels.empty() && !CodeGenOpt::parseLevel(Cli.Levels[0]))
      return reject(v1::REASON_BAD_LLC_LEVEL);
    return Error::success();
  }
  bool HasPasses = Cli.Passes.getNumOccurrences() > 0;
  if (Cli.Levels.size() > 1 || (HasPasses && !Cli.Levels.empty()))
    return reject(v1::REASON_TWO_PIPELINES);
  Cli.Pipeline = Cli.Levels.empty()
                     ? withoutSpacing(Cli.Passes)
                     : std::string("default<O") + Cli.Levels[0] + ">";
  return Error::success();
}

Error parseFlags(const v1::Request &Request) {
  std::vector<const char *> Arguments{Request.tool() == v1::TOOL_LLC ? "llc"
                                                                     : "opt"};
  Declarations &All = declarations();
  // An older clang adds this on its own, and a newer LLVM no longer has it.
  constexpr StringLiteral RemovedOption =
      "-treat-scalable-fixed-error-as-warning";
  bool DropsRemoved =
      Request.has_origin() &&
      !cl::getRegisteredOptions().contains(RemovedOption.drop_front());
  for (const std::string &Argument : Request.arguments())
    if (Argument != RemovedOption || !DropsRemoved)
      Arguments.push_back(Argument.c_str());

  bool Parsed = false;
  std::string ParserError = captureStderr([&] {
    Parsed = cl::ParseCommandLineOptions(static_cast<int>(Arguments.size()),
                                         Arguments.data(), "", &errs());
  });
  if (!Parsed)
    return explainParserError(ParserError);
  // The machine verifiers that this adds mark where machine code must be valid.
  // CodegenEvents replaces them with checkpoints.
  cl::getRegisteredOptions()
      .lookup("verify-machineinstrs")
      ->addOccurrence(0, "", "true");
  if (auto Names = All.Unsupported.given(); !Names.empty())
    return reject(v1::REASON_UNSUPPORTED_OPTION,
                  {{"option", join(Names, ", ")}});
  // LLVM opens this file only as it exits, too late for the sandbox to object.
  for (StringRef Argument : Request.arguments())
    if (Argument.ltrim('-').starts_with("info-output-file") &&
        !Argument.ends_with("=-"))
      return reject(v1::REASON_OPTION_WRITES_FILE, {{"option", Argument}});
  if (auto Names = All.IgnoredWithNote.given(); !Names.empty())
    All.Tools.Notes.push_back("ignored " + join(Names, ", "));
  if (Request.has_codegen_level())
    All.Tools.PipedLevel = Request.codegen_level();
  if (Request.has_tuning())
    All.Tools.Tuning = Request.tuning();
  All.Tools.ReplaysClang = Request.has_origin();
  return choosePipeline(All.Tools, Request.tool());
}

} // namespace passblame
