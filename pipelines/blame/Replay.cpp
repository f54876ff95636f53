#include "pipelines/blame/Replay.h"

#include "pipelines/Text.h"
#include "pipelines/compare/Outputs.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace passblame {

static Expected<std::string> difference(const std::string &SideFile,
                                        StringRef Output) {
  auto Theirs = MemoryBuffer::getFile(SideFile);
  if (!Theirs)
    return errorCodeToError(Theirs.getError());
  return firstDifference((*Theirs)->getBuffer(), Output);
}

void compareReplay(const v1::Origin &Compiler, const v1::RunResult &AsGiven,
                   Outcome &Found, v1::Report &Report) {
  if (!Compiler.failure().empty() && AsGiven.failures().empty() &&
      AsGiven.finished()) {
    Report.set_replay(v1::REPLAY_DIFFERENT);
    Found.Doubts.push_back(
        "the replay does not match clang, which fails with " +
        excerpt(Compiler.failure()));
  }
  if (Compiler.output().empty() || !AsGiven.has_output())
    return;
  Expected<std::string> Place = difference(Compiler.output(), AsGiven.output());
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
        "; clang may run other passes, or have an option that is not passed "
        "on");
}

} // namespace passblame
