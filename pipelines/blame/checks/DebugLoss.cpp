// Finds the passes that lose source locations or variables.

#include "pipelines/blame/checks/Checks.h"

namespace passblame {

Rejection checkDebugLoss(Investigation &Inv) {
  findWithListener(Inv, v1::CHECK_DEBUG_LOSS, v1::TWIN_DEBUG);
  return std::nullopt;
}

} // namespace passblame
