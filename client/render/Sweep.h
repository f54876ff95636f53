// Sweeps, groups and passes as text.

#ifndef PASSBLAME_CLIENT_RENDER_SWEEP_H
#define PASSBLAME_CLIENT_RENDER_SWEEP_H

#include "client/render/Style.h"
#include "support/text/Phrases.h"

namespace passblame {

/// Returns the path of the sweep's page.
std::string pageOf(const v1::SweepReport &Report);

/// The error is left to the caller.
std::string render(const v1::SweepReport &Report, const TextStyle &Style);
std::string render(const v1::SweepList &List, const TextStyle &Style);
std::string render(const v1::Group &Group, const TextStyle &Style);
std::string render(const v1::GroupList &List, const TextStyle &Style);
std::string render(const v1::PassRanking &Ranking, const TextStyle &Style);

/// Returns a row of titles, and at most \p Max regressions.
TextStyle::Table regressionTable(const v1::SweepReport &Report, size_t Max);

} // namespace passblame

#endif
