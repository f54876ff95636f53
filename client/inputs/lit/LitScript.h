// The directives of a lit test.

#ifndef PASSBLAME_CLIENT_INPUTS_LIT_LITSCRIPT_H
#define PASSBLAME_CLIENT_INPUTS_LIT_LITSCRIPT_H

#include "proto/report.pb.h"

#include <vector>

namespace passblame {

struct LitScript {
  /// With their continuations joined, and their DEFINEs put in.
  std::vector<std::string> RunLines;
  /// Why lit would not run the test, or not expect it to pass. Empty otherwise.
  std::string Obstacle;
};

LitScript readLitScript(std::string_view Test, const v1::Toolchain &Llvm);

} // namespace passblame

#endif
