// Ranks the passes of a sweep of `passblame regress` by what they cost.

#ifndef PASSBLAME_CLIENT_RENDER_COSTS_H
#define PASSBLAME_CLIENT_RENDER_COSTS_H

#include "client/render/CiFormats.h"

namespace passblame {

/// Fills in SweepReport.costs, if the sweep has regressions.
absl::Status addCosts(v1::SweepReport &Report, const ForEachResult &ForEach);

/// It has only its heading if there are no costs.
TextStyle::Table costTable(const v1::SweepReport &Report);

} // namespace passblame

#endif
