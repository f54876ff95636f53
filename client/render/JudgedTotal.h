// Sums up how much the check wrong-code has judged in a sweep.

#ifndef PASSBLAME_CLIENT_RENDER_JUDGEDTOTAL_H
#define PASSBLAME_CLIENT_RENDER_JUDGEDTOTAL_H

#include "client/render/CiFormats.h"

namespace passblame {

/// Adds a note with the sums. It reads every result of the sweep.
absl::Status noteJudged(v1::SweepReport &Report, const ForEachResult &ForEach);

} // namespace passblame

#endif
