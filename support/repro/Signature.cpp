#include "support/repro/Signature.h"

#include "support/Findings.h"

#include <regex>

namespace passblame {

Symptom symptomOf(const v1::Finding &Finding) {
  if (Finding.kind() != v1::FINDING_KIND_VERIFIER &&
      Finding.kind() != v1::FINDING_KIND_MACHINE_VERIFIER &&
      Finding.kind() != v1::FINDING_KIND_CRASH)
    return {};
  static const std::regex Assertion("Assertion [^\n]*|UNREACHABLE executed"),
      Signal(R"(\(SIG([A-Z]+)\)$)"), Exit(R"(exited with status (\d+)$)"),
      Particular(R"( ['"%@$#][^ ]| t[0-9]|0x| \(in function|\.\.\.)");
  const std::string &Message = Finding.message();
  std::smatch Match;
  if (std::regex_search(Message, Match, Assertion))
    return {.Text = Match[0]};
  if (std::regex_search(Message, Match, Signal))
    return {.Signal = Match[1]};
  if (std::regex_search(Message, Match, Exit))
    return {.Status = Match[1]};

  // Keep at least a few words, even if a name is among them.
  constexpr ptrdiff_t MinSize = 12;
  std::string Line = Message.substr(0, Message.find('\n'));
  if (std::ssize(Line) > MinSize &&
      std::regex_search(Line.cbegin() + MinSize, Line.cend(), Match,
                        Particular))
    Line.resize(MinSize + Match.position());
  return {.Text = Line};
}

bool isSameBug(const v1::Finding &A, const v1::Finding &B) {
  if (A.pass_label() != B.pass_label())
    return false;
  Symptom Shown = symptomOf(A);
  // One signal is much like another, so its place has to match too. A stack
  // overflow, which fills the stack, has no one place.
  constexpr int Deep = 32;
  bool IsSamePlace = Shown.Signal.empty() || A.stack().empty() ||
                     B.stack().empty() || A.stack(0) == B.stack(0) ||
                     (A.stack_size() >= Deep && B.stack_size() >= Deep);
  return comparableKind(A) == comparableKind(B) && Shown == symptomOf(B) &&
         IsSamePlace && A.caused_by_cfi() == B.caused_by_cfi();
}

} // namespace passblame
