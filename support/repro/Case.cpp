#include "support/repro/Case.h"

#include "support/text/Strings.h"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <regex>

namespace passblame {

/// The fields of a Reproducer that are named after llc's options.
static constexpr std::array RangeOptions{
    "start-before", "start-after", "stop-before", "stop-after", "run-pass"};

static const google::protobuf::FieldDescriptor *
fieldOf(const std::string &Option) {
  return v1::Reproducer::descriptor()->FindFieldByName(
      absl::StrReplaceAll(Option, {{"-", "_"}}));
}

std::string Case::extension() const {
  // The name may come from another client, so it is never used as it is.
  for (const char *Known : {".mir", ".bc"})
    if (Shape.input().name().ends_with(Known))
      return Known;
  return ".ll";
}

std::string Case::plainName() const {
  return isMachineIR() ? "input-plain.mir" : "input-plain.ll";
}

void Case::setInput(std::string Content, bool IsMachineIR) {
  Input = std::move(Content);
  Shape.mutable_input()->set_name(IsMachineIR        ? "input.mir"
                                  : isBitcode(Input) ? "input.bc"
                                                     : "input.ll");
}

std::vector<std::string> Case::passOptions() const {
  std::vector<std::string> Options;
  if (!Shape.pipeline().empty())
    Options.push_back("-passes=" + Shape.pipeline());
  for (std::string Option : RangeOptions)
    if (std::string Value =
            v1::Reproducer::GetReflection()->GetString(Shape, fieldOf(Option));
        !Value.empty())
      Options.push_back("-" + Option.append("=").append(Value));
  return Options;
}

static bool isKept(const std::string &Name, v1::Tool Given, v1::Tool Stage) {
  // The module that a case holds has been through those that edit the input.
  static const std::regex Dropped(
      "passes|p|x|S|f|verify-each|verify-machineinstrs|disable-verify|"
      "strip-(debug|named-metadata)|thinlto-.*|module-(summary|hash)|"
      "discard-value-names|time-trace.*|save-stats|info-output-file|thin-link-"
      "bitcode-file|"
      ".*-(output|export)");
  static const std::regex OnlyForOpt(
      "O.|passes-ep-.*|aa-pipeline|data-layout|.*-builtin|codegen-opt-level|"
      "disable-loop-unrolling|enable-(debugify|loopfusion)|debugify-each|"
      "unified-lto|.*pgo-.*|.*profil(e|egen|e-remapping)-file|.*-for-"
      "profiling");
  if (Name.size() > 100 || std::regex_match(Name, Dropped))
    return false;
  if (Stage == v1::TOOL_OPT)
    return !(Name.size() == 2 && Name[0] == 'O');
  return Given == v1::TOOL_LLC || !std::regex_match(Name, OnlyForOpt);
}

/// The twins leave debugify out, and a bisection's limit is for the optimiser,
/// whose output the case starts from.
static bool isSpent(const std::string &Name, const v1::Finding &Finding) {
  if (Finding.kind() == v1::FINDING_KIND_MISCOMPILE)
    return Name == "opt-bisect-limit";
  return Finding.twin() != v1::TWIN_AS_GIVEN &&
         Name.find("debugify") != std::string::npos;
}

std::optional<ToolOption> Setting::findUnsafe(const Case &Stored) const {
  for (const ToolOption &Option : readOptions(Stored.passOptions()))
    if (!isSafe(Option, Allowed))
      return Option;
  return std::nullopt;
}

Setting::Setting(const v1::Sighting &Seen, Consent Named)
    : Allowed(std::move(Named)), Safe(makeSafe(Seen.job().request(), Allowed)),
      Finding(Seen.finding()), Report(Seen.job().report()) {
  const v1::Request &Request = request();
  // A case starts once the imports are in.
  for (const v1::File &File : Request.side_files())
    if (File.name() != Request.origin().output() &&
        Request.thin_index().empty())
      SideFiles.push_back(File);

  Whole.set_finding_id(Finding.id());
  Whole.set_form(v1::Reproducer::FORM_WHOLE);
  if (isInOpt())
    Whole.set_pipeline(Safe.withNewNames(Report.pipeline()));
  std::vector<std::string> Arguments(Request.arguments().begin(),
                                     Request.arguments().end());
  for (const ToolOption &Given : readOptions(Arguments)) {
    if (std::ranges::count(RangeOptions, Given.Name) && !isInOpt()) {
      const auto *Field = fieldOf(Given.Name);
      bool Adds = Given.Name == "run-pass" && !Whole.run_pass().empty();
      v1::Reproducer::GetReflection()->SetString(
          &Whole, Field, (Adds ? Whole.run_pass() + "," : "") + Given.Value);
    } else if (!isSpent(Given.Name, Finding) &&
               isKept(Given.Name, Request.tool(), Finding.stage())) {
      Flags.insert(Flags.end(), Given.Words.begin(), Given.Words.end());
    }
    if (Given.Name == "x" && Given.Value == "mir")
      Whole.mutable_input()->set_name("input.mir");
  }
  if (Request.has_codegen_level() && !isInOpt())
    Flags.push_back("-O" + std::to_string(Request.codegen_level()));
  if (Request.module().name().ends_with(".mir"))
    Whole.mutable_input()->set_name("input.mir");
}

} // namespace passblame
