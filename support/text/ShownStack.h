#ifndef PASSBLAME_SUPPORT_TEXT_SHOWNSTACK_H
#define PASSBLAME_SUPPORT_TEXT_SHOWNSTACK_H

#include "proto/report.pb.h"

#include <string>
#include <vector>

namespace passblame {

/// Returns the stack without the worker's own frames at its end, which a stock
/// tool does not have. The finding keeps them, because group IDs depend on
/// them.
inline std::vector<std::string> shownStack(const v1::Finding &Finding) {
  std::vector<std::string> Frames(Finding.stack().begin(),
                                  Finding.stack().end());
  while (!Frames.empty() && Frames.back().starts_with("passblame"))
    Frames.pop_back();
  return Frames;
}

} // namespace passblame

#endif
