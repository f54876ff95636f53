#ifndef PASSBLAME_SUPPORT_TEXT_TWINS_H
#define PASSBLAME_SUPPORT_TEXT_TWINS_H

#include "proto/request.pb.h"

namespace passblame {

/// Returns the words that follow "the run" or "the module" for \p Twin.
inline const char *describeTwin(v1::Twin Twin) {
  switch (Twin) {
  case v1::TWIN_PLAIN:
    return "without debug info";
  case v1::TWIN_DEBUG:
    return "with debug info";
  case v1::TWIN_BOTH:
    return "with and without debug info";
  default:
    return "as given";
  }
}

} // namespace passblame

#endif
