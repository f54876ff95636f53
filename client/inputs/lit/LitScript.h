// The directives of a lit test.

#ifndef PASSBLAME_CLIENT_INPUTS_LIT_LITSCRIPT_H
#define PASSBLAME_CLIENT_INPUTS_LIT_LITSCRIPT_H

#include "proto/report.pb.h"

#include <vector>

namespace passblame {

struct LitScript {
  /// Continued lines are joined, and DEFINEs are substituted.
  std::vector<std::string> RunLines;
  /// Why lit would not run the test, or not expect it to pass. Empty otherwise.
  std::string SkipReason;
};

LitScript readLitScript(std::string_view Test, const v1::Toolchain &Llvm);

} // namespace passblame

#endif
