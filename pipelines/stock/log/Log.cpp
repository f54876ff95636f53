#include "pipelines/stock/log/Log.h"

#include "pipelines/stock/preload/Preload.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <charconv>

namespace passblame {

LineEffect Log::read(std::string_view Line) {
  unsigned Before = count();
  Phase Was = Now;
  if (Said.isDying() || Messages::startsDeath(Line)) {
    endDump();
    endSchedule();
    Said.add(Line);
  } else if (IsInPreload && !Line.starts_with(preload::Prefix)) {
    // What LLVM prints about debugify is no part of the run.
    BisectBase -= Line.starts_with("BISECT: ");
  } else if (readEvent(Line)) {
    Said.forgetRecent();
  } else if (OpenDump) {
    OpenDump->Text.append(Line).push_back('\n');
  } else if (ScheduleArguments) {
    ScheduleLines.emplace_back(Line);
    if (trimmed(Line) == "Free MachineFunction")
      endSchedule();
  } else {
    if (OnOtherLine)
      OnOtherLine(Line);
    Said.add(Line);
  }
  if (count() > StopAfter)
    return LineEffect::Stop;
  return count() > Before || Now != Was ? LineEffect::Progress
                                        : LineEffect::None;
}

/// As in "[2030-01-01 10:00:00.1] 0x55d0   Executing Pass 'X' on Module
/// 'a'...".
static bool isCodegenEvent(std::string_view Line) {
  return Line.starts_with("[2") && Line.ends_with("...") &&
         contains(Line, "] 0x");
}

/// Versions differ in what stands before the stars.
static std::string_view dumpTitle(std::string_view Line) {
  if (!consume(Line, "; "))
    consume(Line, "# ");
  return consume(Line, "*** IR ") ? Line : "";
}

bool Log::readEvent(std::string_view Line) {
  std::string_view Title = dumpTitle(Line);
  bool IsEvent =
      !Title.empty() || isCodegenEvent(Line) ||
      startsWithAny(Line, {"Running pass: ", " Running pass ",
                           "Running analysis", "Invalidating ", "Clearing all ",
                           "Skipping pass", "Verifying ",
                           "BISECT: ", "Pass Arguments: ", preload::Prefix});
  if (!IsEvent)
    return false;
  endDump();
  endSchedule();

  if (!Title.empty())
    Names.learnFromDump(after(after(Title, " "), " "));
  if (consume(Title, "Dump Before ") || consume(Title, "Dump At Start")) {
    OpenDump = {.IsBefore = true, .Title = std::string(Title)};
  } else if (consume(Title, "Dump After ")) {
    OpenDump = {.Title = std::string(Title)};
    if (Now == Phase::InPass && OpenDump->isOf(Executions.back()))
      Now = Phase::BetweenPasses;
  } else if (isCodegenEvent(Line)) {
    readCodegenEvent(trimmed(after(after(Line, "] "), " ")));
  } else if (consume(Line, "Running pass: ")) {
    readOptimizerPass(Line);
  } else if (consume(Line, " Running pass ")) {
    readOptimizerPass(after(Line, " "));
  } else if (ListsSkipped && consume(Line, "Skipping pass: ")) {
    readSkippedPass(Line);
  } else if (consume(Line, "Verifying ")) {
    Now = Phase::VerifyingLastPass;
    Verified = consume(Line, "function ") ? Line : "";
  } else if (consume(Line, "BISECT: ")) {
    readBisectLine(Line);
  } else if (consume(Line, "Pass Arguments: ")) {
    ScheduleArguments = Line;
    Now = Phase::BetweenPasses;
    if (!std::exchange(HasStartedCodegen, true))
      OptimizerBisectLimits = LastBisectLimit;
  } else {
    PreloadVerifies |= Line == preload::Verifies;
    PreloadStripped |= Line == preload::Stripped;
    IsInPreload = Line == preload::MakesTwin;
    PreloadHasFailed |= Line == preload::MadeNoTwin;
    PreloadMadeTwin |= Line == preload::MadeTwin;
  }
  return true;
}

/// Removes a suffix such as " (12 instructions)" or " (1 node)".
static bool removeSize(std::string_view &Unit) {
  for (std::string_view Word :
       {" instruction)", " instructions)", " node)", " nodes)"})
    if (Unit.ends_with(Word)) {
      Unit = Unit.substr(0, Unit.rfind(" ("));
      return true;
    }
  return false;
}

Execution Log::onUnit(std::string_view Label, std::string_view Unit,
                      bool IsLoop) {
  if (Unit == "[module]")
    return {intern(Label), intern(""), v1::TOOL_OPT, v1::REACH_MODULE};
  if (Unit.starts_with('(') && Unit.ends_with(')')) {
    std::string_view First = before(Unit.substr(1, Unit.size() - 2), ", ");
    return {intern(Label), intern(First), v1::TOOL_OPT, v1::REACH_CALL_GRAPH};
  }
  if (!IsLoop)
    LastFunction = Unit;
  Execution Next{intern(Label), intern(LastFunction), v1::TOOL_OPT,
                 v1::REACH_FUNCTION};
  Next.IsOnLoop = IsLoop;
  return Next;
}

void Log::readOptimizerPass(std::string_view Text) {
  std::string_view Label = before(Text, " on "), Unit = after(Text, " on ");
  HasStartedOptimizer = true;
  if (isScaffolding(Label)) {
    if (Label == "VerifierPass")
      Now = Phase::VerifyingIR;
    else if (Now != Phase::BeforePasses)
      Now = Phase::BetweenPasses;
    Verified.clear();
    NextBisectLimit = 0;
    return;
  }
  std::string_view Whole = Unit;
  bool HasSize = removeSize(Unit);
  FunctionsHaveSizes |= HasSize;
  // Versions name a loop by its header, its blocks, or its function too.
  bool IsLoop = (FunctionsHaveSizes && !HasSize) ||
                contains(Unit, "Loop at depth ") ||
                contains(Unit, " in function ");
  start(onUnit(Label, Unit, IsLoop));
  if (HasSize && Executions.back().Reach == v1::REACH_FUNCTION)
    std::from_chars(&Whole[Unit.size() + 2], &Whole.back(),
                    Executions.back().SizeBefore);
  Executions.back().BisectLimit = std::exchange(NextBisectLimit, 0);
  if (Executions.back().BisectLimit)
    Names.learnOptimizerPass(Label, NextName);
}

void Log::readSkippedPass(std::string_view Text) {
  std::string_view Label = before(Text, " on "), Unit = after(Text, " on ");
  Names.learnOptimizerPass(Label, NextName);
  Skipped.push_back(onUnit(Label, Unit, contains(Unit, " in function ")));
  Skipped.back().BisectLimit = LastBisectLimit;
}

void Log::readCodegenEvent(std::string_view Text) {
  std::string_view Label = before(after(Text, "'"), "' on ");
  std::string_view Unit = after(Text, "' on ");
  if (!Text.starts_with("Executing")) {
    if (Text.starts_with("Made Modification") && count() > 0 &&
        *Executions.back().Label == Label)
      Executions.back().ReportsChange = true;
    if (Now == Phase::VerifyingMachineCode)
      MachineCodeValidAt[Verified] = count();
    Now = Phase::BetweenPasses;
    return;
  }

  bool IsOnModule = Unit.starts_with("Module ");
  bool IsOnCallGraph = Unit.starts_with("Call Graph ");
  if (consume(Unit, "Function '"))
    LastFunction = Unit.substr(0, Unit.rfind('\''));
  Verified = LastFunction;
  if (Label == "Module Verifier")
    Now = Phase::VerifyingIR;
  else if (Label == "Verify generated machine code")
    Now = Phase::VerifyingMachineCode;
  else if (isScaffolding(Label))
    Now = Phase::BetweenPasses;
  else if (IsOnModule || IsOnCallGraph)
    start({intern(Label), intern(""), v1::TOOL_LLC, v1::REACH_MODULE});
  else
    start({intern(Label), intern(LastFunction), v1::TOOL_LLC,
           v1::REACH_FUNCTION});
}

/// As in "running pass (12) sroa on f" or "NOT running pass (13) ...".
void Log::readBisectLine(std::string_view Text) {
  std::string_view Rest = after(Text, "(");
  unsigned Number = 0;
  std::from_chars(Rest.data(), Rest.data() + Rest.size(), Number);
  LastBisectLimit = BisectBase + Number;
  // A pass of the code generator asks by itself, once it has started.
  if (Now == Phase::InPass && Executions.back().Stage == v1::TOOL_LLC) {
    if (!Executions.back().BisectLimit && !Text.starts_with("NOT"))
      Executions.back().BisectLimit = LastBisectLimit;
    return;
  }
  NextBisectLimit = Text.starts_with("NOT") ? 0 : LastBisectLimit;
  NextName = before(after(Rest, ") "), " on ");
}

const std::string *Log::intern(std::string_view Text) {
  return &*Strings.insert(escapeIfBinary(std::string(Text))).first;
}

void Log::start(const Execution &Next) {
  if (Next.Stage == v1::TOOL_OPT)
    Verified.clear();
  Executions.push_back(Next);
  Now = Phase::InPass;
}

void Log::endDump() {
  if (OpenDump && OnDump)
    OnDump(*this, *OpenDump);
  OpenDump.reset();
}

void Log::endSchedule() {
  if (!ScheduleArguments)
    return;
  CodegenPasses = readSchedule(*ScheduleArguments, ScheduleLines);
  Names.learn(CodegenPasses);
  ScheduleArguments.reset();
  ScheduleLines.clear();
}

void Log::endProgram() {
  endDump();
  endSchedule();
  BisectBase = static_cast<int>(LastBisectLimit);
}

v1::Finding Log::site(unsigned Number) const {
  const Execution &At = at(Number);
  v1::Finding Site;
  Site.set_pass(Names.find(At.Stage, *At.Label).pass());
  Site.set_pass_label(*At.Label);
  Site.set_function(*At.Function);
  Site.set_stage(At.Stage);
  Site.set_execution(Number);
  Site.set_occurrence(std::count_if(
      Executions.begin(), Executions.begin() + Number, [&](const auto &Other) {
        return Other.Label == At.Label && Other.Function == At.Function;
      }));
  if (At.Stage == v1::TOOL_LLC && !Site.pass().empty())
    Site.set_instance(Site.occurrence() - 1);
  if (At.BisectLimit) {
    Site.set_opt_bisect_limit(At.BisectLimit);
    Site.set_bisect_offset(At.Stage == v1::TOOL_LLC ? OptimizerBisectLimits
                                                    : 0);
  }
  return Site;
}

} // namespace passblame
