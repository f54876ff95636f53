#include "pipelines/stock/log/Messages.h"

#include "support/text/Strings.h"
#include "support/text/Views.h"

namespace passblame {

bool Messages::startsDeath(std::string_view Line) {
  return startsWithAny(Line,
                       {"LLVM ERROR: ", "rustc-LLVM ERROR: ",
                        "fatal error: error in backend: ", "PLEASE submit",
                        "Stack dump", "error: rustc interrupted by"});
}

void Messages::add(std::string_view Text) {
  constexpr size_t MaxLines = 300, MaxWidth = 4000, LastLines = 3;
  // The machine verifier lists the whole function before it says what is wrong.
  IsInMachineCode |= Text.starts_with("# Machine code for function");
  if (startsDeath(Text) || Text.starts_with("# End machine code"))
    IsInMachineCode = false;
  if (IsInMachineCode || Text.empty())
    return;

  std::string Line = escapeIfBinary(shortened(std::string(Text), MaxWidth));
  auto Keep = [&](std::vector<std::string> &Lines) {
    if (Lines.size() < MaxLines)
      Lines.push_back(Line);
  };
  if (isDying() || startsDeath(Line))
    return Keep(Death);
  HasUnknownCpu |= contains(Line, "is not a recognized processor");
  IsInError |= Error.empty() &&
               (Line.starts_with("error") || contains(Line, ": error: "));
  if (IsInError)
    Keep(Error);
  Keep(Recent);
  Last.push_back(Line);
  if (Last.size() > LastLines)
    Last.pop_front();
}

void Messages::forgetRecent() {
  Recent.clear();
  Last.clear();
  IsInError = IsInMachineCode = false;
}

} // namespace passblame
