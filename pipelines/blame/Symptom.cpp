#include "pipelines/blame/Symptom.h"

#include "support/Findings.h"
#include "support/text/EnumNames.h"
#include "support/text/Excerpt.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <strings.h>

namespace passblame {

std::string describeSignal(int Signal) {
  const char *Short = sigabbrev_np(Signal);
  return Short ? fmt::format("{} (SIG{})", sigdescr_np(Signal), Short)
               : fmt::format("signal {}", Signal);
}

std::string describeExitStatus(int Status) {
  return fmt::format("exited with status {}", Status);
}

/// The first line of \p Text, cut short, with printable ASCII only.
static std::string printableLine(const std::string &Text) {
  constexpr size_t MaxSize = 300;
  std::string Line = firstLine(Text).substr(0, MaxSize);
  std::erase_if(Line, [](char C) { return C < ' ' || C > '~'; });
  return Line;
}

static std::string withoutNamesAndNumbers(std::string Line) {
  static const RE2 SelectionDagNode(
      R"(^(Cannot select:) (?:\S+ \S+ = |intrinsic %)([\w:.]+).*)");
  static const RE2 GenericInstruction(
      R"(^((?:cannot|unable to) [a-z ]+:).*?\b(G_\w+).*)");
  static const RE2 Function(R"( \(?in function:? .*)");
  static const RE2 Name(
      R"((^|[ (\[])('[^']*'|"[^"]*"|[%@$!#]("[^"]*"|[\w.$-]+)))");
  static const RE2 Number(R"(\b(0x[0-9a-fA-F]*|t?\d+)\b)");

  // Keep the operation, and drop its operands.
  RE2::Replace(&Line, SelectionDagNode, R"(\1 \2)");
  RE2::Replace(&Line, GenericInstruction, R"(\1 \2)");
  RE2::Replace(&Line, Function, "");
  RE2::GlobalReplace(&Line, Name, R"(\1_)");
  RE2::GlobalReplace(&Line, Number, "N");
  return Line;
}

/// Leaves out the frames that have no symbol, whose offsets move with each
/// build.
static std::string topFrames(const v1::Finding &Finding) {
  constexpr size_t Kept = 2;
  constexpr int Recursion = 4;
  static const RE2 Anonymous(R"(\(anonymous namespace\)::)");
  std::vector<std::string> Names;
  for (const std::string &Frame : Finding.stack()) {
    // A stack can overflow in any function of the recursion.
    if (std::ranges::count(Finding.stack(), Frame) >= Recursion)
      return " in a recursion";
    std::string Name = printableLine(Frame);
    RE2::GlobalReplace(&Name, Anonymous, "");
    Name = Name.substr(0, Name.find_first_of("(<"));
    if (Name.find("::") != std::string::npos && Names.size() < Kept)
      Names.push_back(Name.substr(Name.rfind(' ') + 1));
  }
  // The linked engine has this frame next, and it is a part of stored group
  // IDs.
  if (Names == std::vector<std::string>{"llvm::legacy::PassManagerImpl::run"})
    Names.emplace_back("passblame::CodegenEvents::observeAndRun");
  return Names.empty() ? ""
                       : fmt::format(" in {}", fmt::join(Names, ", from "));
}

static std::string summarizeCrash(const v1::Finding &Finding) {
  const std::string &Message = Finding.message();
  // The file and the line before this word move with each version.
  if (size_t At = Message.find("Assertion "); At != std::string::npos)
    return printableLine(Message.substr(At));

  static const RE2 Death(R"((SIG[A-Z]+|exited with status \d+)\)?$)");
  std::string LastLine = printableLine(Message.substr(Message.rfind('\n') + 1));
  if (std::string Cause; RE2::PartialMatch(LastLine, Death, &Cause))
    return Cause + topFrames(Finding);
  return withoutNamesAndNumbers(printableLine(Message));
}

static std::string summarize(const v1::Finding &Finding) {
  // A listener starts its message with a line that fits any module.
  if (isFromListener(Finding))
    return printableLine(Finding.message());
  switch (Finding.kind()) {
  case v1::FINDING_KIND_CRASH:
    return summarizeCrash(Finding);
  case v1::FINDING_KIND_VERIFIER:
  case v1::FINDING_KIND_MACHINE_VERIFIER:
    return withoutNamesAndNumbers(printableLine(Finding.message()));
  case v1::FINDING_KIND_REGRESSION:
    return spell(Finding.regression().metric());
  default:
    return Finding.caused_by_cfi() ? "caused by CFI" : "";
  }
}

/// The first line of \p Message, up to its first name, number or address.
static std::string literalStart(const std::string &Message) {
  // Keep a few words, even if a name is among them.
  static const RE2 BeforeName(
      R"(^(.{12}.*?)(?: ['"%@$#][^ ]| t[0-9]|0x| \(in function|\.\.\.))",
      RE2::Latin1);
  std::string Line = firstLine(Message);
  std::string Start;
  return RE2::PartialMatch(Line, BeforeName, &Start) ? Start : Line;
}

static Symptom::StockEvidence evidenceOf(const v1::Finding &Finding) {
  if (Finding.kind() != v1::FINDING_KIND_VERIFIER &&
      Finding.kind() != v1::FINDING_KIND_MACHINE_VERIFIER &&
      Finding.kind() != v1::FINDING_KIND_CRASH)
    return {};
  static const RE2 Assertion("(Assertion .*|UNREACHABLE executed)",
                             RE2::Latin1);
  static const RE2 Signal(R"(\(SIG([A-Z]+)\)$)", RE2::Latin1);
  static const RE2 Exit(R"(exited with status (\d+)$)", RE2::Latin1);

  const std::string &Message = Finding.message();
  Symptom::StockEvidence Evidence;
  if (RE2::PartialMatch(Message, Assertion, &Evidence.Text) ||
      RE2::PartialMatch(Message, Signal, &Evidence.Signal) ||
      RE2::PartialMatch(Message, Exit, &Evidence.ExitStatus))
    return Evidence;
  return {.Text = literalStart(Message)};
}

Symptom::Symptom(const v1::Finding &Finding)
    : Kind(hitsLimit(Finding) ? v1::FINDING_KIND_HANG : Finding.kind()),
      Pass(Finding.pass()), PassLabel(Finding.pass_label()),
      Function(Finding.function()), IsFromListener(isFromListener(Finding)),
      CausedByCfi(Finding.caused_by_cfi()), Summary(summarize(Finding)),
      Evidence(evidenceOf(Finding)),
      CrashSite(Finding.stack().empty() ? "" : Finding.stack(0)),
      HasFullStack(Finding.stack_size() >= MaxStackFrames) {}

static bool sharesPassName(const Symptom &A, const Symptom &B) {
  return A.PassLabel == B.PassLabel ||
         (!A.Pass.empty() && strcasecmp(A.Pass.c_str(), B.Pass.c_str()) == 0);
}

/// One signal is much like another, so its place has to match too.
static bool mayShareCrashSite(const Symptom &A, const Symptom &B) {
  if (A.Evidence.Signal.empty() || A.CrashSite.empty() || B.CrashSite.empty())
    return true;
  // A stack overflow has no one place.
  return A.CrashSite == B.CrashSite || (A.HasFullStack && B.HasFullStack);
}

bool isSameBug(const Symptom &A, const Symptom &B, Across Difference) {
  if (A.Kind != B.Kind)
    return false;
  switch (Difference) {
  case Across::Runs:
    return A.PassLabel == B.PassLabel && A.Function == B.Function;
  case Across::Versions:
    return sharesPassName(A, B) && A.Summary == B.Summary &&
           (A.IsFromListener || A.Function == B.Function);
  case Across::Reduction:
    return A.PassLabel == B.PassLabel && A.Evidence == B.Evidence &&
           A.CausedByCfi == B.CausedByCfi && mayShareCrashSite(A, B);
  }
  return false;
}

} // namespace passblame
