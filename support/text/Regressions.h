// The words for what `passblame regress` finds.

#ifndef PASSBLAME_SUPPORT_TEXT_REGRESSIONS_H
#define PASSBLAME_SUPPORT_TEXT_REGRESSIONS_H

#include "proto/report.pb.h"

#include <string>

namespace passblame {

/// Such as "96 bytes".
std::string describeFigure(v1::Unit Unit, double Figure);

/// Such as "leaves the code larger".
const char *describeEffect(const v1::MetricGap &Gap);

/// What stands in the place of the pass, if \p Finding can name none.
const char *nameOfStage(const v1::Finding &Finding);

/// Returns the message of a regression.
std::string describeGap(const v1::Finding &Finding);

/// Says what was compared, and what counts as worse.
std::string describeComparison(const v1::Baseline &Baseline,
                               v1::Unit OfThreshold,
                               const std::string &VersionOfB);

} // namespace passblame

#endif
