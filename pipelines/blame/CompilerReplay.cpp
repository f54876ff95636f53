#include "pipelines/blame/CompilerReplay.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/compare/Outputs.h"
#include "pipelines/linked/drivers/SideFiles.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace passblame {

static std::string suspects(const v1::Origin &Compiler) {
  return Compiler.untranslated().empty()
             ? ""
             : "; passblame cannot pass on " +
                   join(Compiler.untranslated().begin(),
                        Compiler.untranslated().end(), ", ");
}

void compareReplay(const v1::Origin &Compiler, const v1::RunResult &AsGiven,
                   Outcome &Found, v1::Report &Report) {
  if (!Compiler.difference().empty()) {
    Report.set_replay(v1::REPLAY_DIFFERENT);
    Found.Doubts.push_back("the replay does not match clang, as " +
                           Compiler.difference() + suspects(Compiler));
    return;
  }
  if (!Compiler.failure().empty() && AsGiven.failures().empty() &&
      AsGiven.finished()) {
    Report.set_replay(v1::REPLAY_DIFFERENT);
    Found.Doubts.push_back(
        "the replay does not match clang, which fails with " +
        excerpt(Compiler.failure()));
  }
  if (Compiler.output().empty())
    return;
  if (!AsGiven.has_output())
    return Report.add_notes(
        "clang itself, which verifies less, gets through the command; the "
        "replay has no output to compare with clang's");
  Expected<std::string> Place = firstDifference(
      sideFile(Compiler.output()).value_or(MemoryBufferRef()).getBuffer(),
      AsGiven.output());
  if (!Place) {
    Found.Doubts.push_back(
        "the replay cannot be compared with what clang emits: " +
        toString(Place.takeError()));
    return;
  }
  Report.set_replay(Place->empty() ? v1::REPLAY_FAITHFUL
                                   : v1::REPLAY_DIFFERENT);
  if (!Place->empty())
    Found.Doubts.push_back(
        "the replay does not match what clang emits, in the " + toUtf8(*Place) +
        (Compiler.untranslated().empty()
             ? "; clang may have an option that is not passed on"
             : suspects(Compiler)));
}

} // namespace passblame
