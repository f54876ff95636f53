#include "support/repro/ReproCase.h"
#include "support/Findings.h"

#include "support/text/Strings.h"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <re2/re2.h>

namespace passblame {

/// The fields of a Reproducer that are named after llc's options.
static constexpr std::array RangeOptions{
    "start-before", "start-after", "stop-before", "stop-after", "run-pass"};

static const google::protobuf::FieldDescriptor *
fieldOf(const std::string &Option) {
  return v1::Reproducer::descriptor()->FindFieldByName(
      absl::StrReplaceAll(Option, {{"-", "_"}}));
}

std::string ReproCase::extension() const {
  // The name may come from another client, so it is never used as it is.
  for (const char *Known : {".mir", ".bc", ".rs", ".f90"})
    if (Spec.input().name().ends_with(Known))
      return Known;
  return ".ll";
}

std::string ReproCase::inputName() const {
  if (!Source.empty() && Preparation.empty())
    return shellQuote(Source);
  return Prefix + "input" + extension();
}

std::string ReproCase::plainName() const {
  return Prefix + (isMachineIR() ? "input-plain.mir" : "input-plain.ll");
}

std::string ReproCase::testName() const {
  return Prefix + (isMachineIR() ? "test.mir" : "test.ll");
}

void ReproCase::setInput(std::string Content, bool IsMachineIR) {
  Input = std::move(Content);
  const char *NameOfIR = isBitcode(Input) ? "input.bc" : "input.ll";
  Spec.mutable_input()->set_name(IsMachineIR ? "input.mir" : NameOfIR);
}

std::vector<std::string> ReproCase::passOptions() const {
  std::vector<std::string> Options;
  if (!Spec.pipeline().empty())
    Options.push_back("-passes=" + Spec.pipeline());
  for (std::string Option : RangeOptions)
    if (std::string Value =
            v1::Reproducer::GetReflection()->GetString(Spec, fieldOf(Option));
        !Value.empty())
      Options.push_back("-" + Option.append("=").append(Value));
  return Options;
}

/// Whether an option of the request, which is for \p Tool, goes into the
/// reproducer's command for \p Stage.
static bool isKept(const std::string &Name, v1::Tool Tool, v1::Tool Stage) {
  // Some of these edit the input, and a case's module is edited already.
  static const RE2 Dropped(
      "passes|p|x|S|f|verify-each|verify-machineinstrs|disable-verify|"
      "strip-(debug|named-metadata)|thinlto-.*|module-(summary|hash)|"
      "discard-value-names|time-trace.*|save-stats|info-output-file|"
      "thin-link-bitcode-file|.*-(output|export)",
      RE2::Latin1);
  static const RE2 OnlyForOpt(
      "O.|passes-ep-.*|aa-pipeline|data-layout|.*-builtin|codegen-opt-level|"
      "disable-loop-unrolling|enable-(debugify|loopfusion)|debugify-each|"
      "unified-lto|.*pgo-.*|.*profil(e|egen|e-remapping)-file|"
      ".*-for-profiling",
      RE2::Latin1);
  if (Name.size() > 100 || RE2::FullMatch(Name, Dropped))
    return false;
  if (Stage == v1::TOOL_OPT)
    return !(Name.size() == 2 && Name[0] == 'O');
  return Tool == v1::TOOL_LLC || !RE2::FullMatch(Name, OnlyForOpt);
}

v1::Request codegenPart(const v1::Request &Whole) {
  v1::Request Part = Whole;
  if (Whole.tool() == v1::TOOL_LLC)
    return Part;
  Part.set_tool(v1::TOOL_LLC);
  Part.clear_arguments();
  std::vector<std::string> Arguments(Whole.arguments().begin(),
                                     Whole.arguments().end());
  for (const ToolOption &Option : readOptions(Arguments))
    if (isKept(Option.Name, v1::TOOL_OPT, v1::TOOL_LLC))
      Part.mutable_arguments()->Add(Option.Words.begin(), Option.Words.end());
  if (Whole.has_codegen_level())
    Part.add_arguments("-O" + std::to_string(Whole.codegen_level()));
  Part.clear_codegen();
  Part.clear_codegen_level();
  Part.clear_tuning();
  return Part;
}

/// The runs with and without debug info ignore the debugify options. And a
/// bisection's limit is for the optimiser, whose output the case starts from.
static bool doesNotApply(const std::string &Name, const v1::Finding &Finding) {
  if (isFromTest(Finding))
    return Name == "opt-bisect-limit";
  return Finding.twin() != v1::TWIN_AS_GIVEN &&
         Name.find("debugify") != std::string::npos;
}

std::vector<std::string>
ReproContext::pluginWords(const std::string &Option) const {
  std::vector<std::string> Words;
  for (const std::string &Plugin : request().plugins())
    Words.push_back(shellQuote(Option + Plugin));
  for (const std::string &Name : Safe.MissingPlugins)
    Words.push_back(Option + inPluginFolder(Name));
  return Words;
}

v1::Reproducer ReproContext::optimizerPasses() const {
  v1::Reproducer Passes;
  Passes.set_pipeline(Safe.withNewNames(Report.pipeline()));
  return Passes;
}

std::optional<ToolOption>
ReproContext::findUnsafe(const ReproCase &Stored) const {
  for (const ToolOption &Option : readOptions(Stored.passOptions()))
    if (!isSafe(Option, Allowed))
      return Option;
  return std::nullopt;
}

ReproContext::ReproContext(const v1::Sighting &Seen, Consent Named)
    : Allowed(std::move(Named)), Safe(makeSafe(Seen.job().request(), Allowed)),
      Finding(Seen.finding()), Report(Seen.job().report()) {
  const v1::Request &Request = request();
  // A case's module has its ThinLTO imports already, so it needs no such files.
  for (const v1::File &File : Request.side_files())
    if (File.name() != Request.origin().output() &&
        Request.thin_index().empty())
      SideFiles.push_back(File);

  Whole.set_finding_id(Finding.id());
  Whole.set_form(v1::Reproducer::FORM_WHOLE);
  if (!compiler().empty()) {
    Flags.assign(Request.arguments().begin(), Request.arguments().end());
    std::erase(Flags, "-discard-value-names");
    std::erase(Flags, "-disable-llvm-verifier");
    return;
  }
  if (isInOpt())
    Whole.set_pipeline(optimizerPasses().pipeline());
  std::vector<std::string> Arguments(Request.arguments().begin(),
                                     Request.arguments().end());
  for (const ToolOption &Option : readOptions(Arguments)) {
    if (std::ranges::count(RangeOptions, Option.Name) && !isInOpt()) {
      const auto *Field = fieldOf(Option.Name);
      bool Adds = Option.Name == "run-pass" && !Whole.run_pass().empty();
      v1::Reproducer::GetReflection()->SetString(
          &Whole, Field, (Adds ? Whole.run_pass() + "," : "") + Option.Value);
    } else if (!doesNotApply(Option.Name, Finding) &&
               isKept(Option.Name, Request.tool(), Finding.stage())) {
      Flags.insert(Flags.end(), Option.Words.begin(), Option.Words.end());
    }
    if (Option.Name == "x" && Option.Value == "mir")
      Whole.mutable_input()->set_name("input.mir");
  }
  if (Request.has_codegen_level() && !isInOpt())
    Flags.push_back("-O" + std::to_string(Request.codegen_level()));
  if (Request.module().name().ends_with(".mir"))
    Whole.mutable_input()->set_name("input.mir");
}

} // namespace passblame
