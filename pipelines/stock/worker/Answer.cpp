#include "pipelines/stock/worker/Answer.h"

#include "pipelines/stock/StockRunner.h"
#include "pipelines/stock/worker/InputFacts.h"
#include "support/Findings.h"
#include "support/process/Process.h"
#include "support/text/Excerpt.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

using Findings = google::protobuf::RepeatedPtrField<v1::Finding>;

static BlameResult rejection(const v1::Reason &Why) {
  BlameResult Result;
  setReason(*Result.Answer.mutable_report(), Why);
  return Result;
}

/// c++filt knows the names of C++ and both kinds of Rust's.
static void demangleNames(const Job &Work, Findings &All) {
  static const RE2 Mangled(R"(_[ZR][\w.$]+)");
  static constexpr size_t MaxSize = 5000, MaxNames = 20;
  const Confinement SystemOnly;
  for (v1::Finding &Finding : All) {
    Words Names{Finding.function()};
    append(Names, {Finding.affected_functions().begin(),
                   Finding.affected_functions().end()});
    std::erase_if(Names, [](const auto &Name) {
      return Name.size() > MaxSize || !RE2::FullMatch(Name, Mangled);
    });
    Names.resize(std::min<size_t>(Names.size(), MaxNames));
    if (Names.empty())
      continue;
    bool IsTrusted = Work.Task.is_users_own() || Work.Task.no_sandbox();
    Process Filter("ulimit -t 2; exec c++filt --no-verbose " + shellJoin(Names),
                   {.Limits = IsTrusted ? nullptr : &SystemOnly});
    if (Filter.wait() != 0)
      continue;
    std::string Printed = Filter.log(INT32_MAX);
    std::vector<std::string_view> Lines = split(Printed);
    for (size_t I = 0; Lines.size() == Names.size() && I < Lines.size(); ++I)
      if (Lines[I] != Names[I])
        (*Finding.mutable_demangled())[Names[I]] =
            escapeIfBinary(firstLines(Lines[I], 1));
  }
}

/// A log has only the label of a plugin's pass. opt prints that label for the
/// element of the pipeline that makes the pass.
static std::string findPluginPass(const Job &Work, const std::string &Pipeline,
                                  const std::string &Label) {
  static const RE2 Leaf(R"((([\w-]+)(?:<[^()]*?>)?)(?:[,)]|$))");
  std::string Element, Name;
  std::set<std::string> Tried;
  for (re2::StringPiece Rest = Pipeline;
       Tried.size() < 10 &&
       RE2::FindAndConsume(&Rest, Leaf, &Element, &Name);) {
    if (!PassNames::labelOf(Name).empty() || !Tried.insert(Name).second)
      continue;
    Words Line{Work.Tools.find("opt"), "-passes=" + Element,
               "-print-pipeline-passes", "-disable-output"};
    for (const std::string &Plugin : Work.Request.plugins())
      Line.push_back("-load-pass-plugin=" + Plugin);
    Words Printed = Work.runHelper(Line).Lines;
    if (!Printed.empty() && contains(Printed[0], Label))
      return Name;
  }
  return "";
}

/// These ask whether to run, but only stop optimising if they are told not to.
static bool selectsInstructions(const std::string &Label) {
  return contains(Label, "Instruction Selection") ||
         isAnyOf(Label, {"IRTranslator", "Legalizer", "RegBankSelect",
                         "InstructionSelect"});
}

static void completeFindings(const Job &Work, v1::Report &Report) {
  for (v1::Finding &Finding : *Report.mutable_findings()) {
    if (Finding.pass().empty() && Finding.stage() == v1::TOOL_OPT &&
        Work.Kind == &compiler::Opt)
      Finding.set_pass(
          findPluginPass(Work, Report.pipeline(), Finding.pass_label()));
    if (selectsInstructions(Finding.pass_label())) {
      Finding.clear_opt_bisect_limit();
      Finding.clear_bisect_offset();
    }
    // The machine verifier ends the run at the first function that fails.
    if (Finding.kind() == v1::FINDING_KIND_MACHINE_VERIFIER)
      Report.set_incomplete(true);
  }
  demangleNames(Work, *Report.mutable_findings());
  if (Work.Request.inquiry().has_explain_change())
    demangleNames(Work, *Report.mutable_changes());
}

/// A request with a place holds no module, and a reproducer needs one.
static void keepModule(Job &Work, Twins &Forms, BlameResult &Result) {
  v1::Report &Report = *Result.Answer.mutable_report();
  v1::Finding Site = Report.findings(0);
  Replayer Replay{Work, Forms};
  Replay.Variant.set_twin(twinOf(Site, Report));
  Result.Output = moduleFor(Replay, Site);
  if (!Result.Output.empty())
    Report.mutable_output()->set_size(Result.Output.size());
}

BlameResult answer(Job &Work) {
  // Only lit tests ask, to rewrite the pass options that this opt may still
  // take.
  if (Work.Request.inquiry().list_known_passes())
    return {};
  if (Work.Request.has_edit())
    return rejection(
        makeReason(v1::REASON_NEEDS_LINKED_ENGINE, {{"what", "judge"}}));
  if (std::optional<v1::Reason> Why = Work.checkRequest())
    return rejection(*Why);
  auto Gathered = gatherFacts(Work);
  if (const auto *Why = std::get_if<v1::Reason>(&Gathered))
    return rejection(*Why);

  const auto &Input = std::get<InputFacts>(Gathered);
  Twins Forms(Work, Input);
  StockRunner Runs(Work, Forms);
  BlameResult Result = blame(Work.Request, Input, Runs);
  v1::Report &Report = *Result.Answer.mutable_report();
  for (const std::string &Note : Forms.Notes)
    Report.add_notes(Note);
  completeFindings(Work, Report);
  if (Work.Request.has_place() && !Work.Request.keep_output() &&
      !Report.findings().empty())
    keepModule(Work, Forms, Result);
  // Such an answer depends on files that the request does not hold, or on the
  // worker that has judged its dumps.
  if (Work.Request.has_place() || Work.Task.no_sandbox() || Report.has_judged())
    Result.Answer.set_reusable(false);
  return Result;
}

} // namespace passblame
