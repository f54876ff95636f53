// Sweeps, groups and passes as text.

#ifndef PASSBLAME_CLIENT_RENDER_SWEEP_H
#define PASSBLAME_CLIENT_RENDER_SWEEP_H

#include "client/render/Style.h"
#include "support/text/Phrases.h"

namespace passblame {

/// The path of its page.
std::string pageOf(const v1::SweepReport &Report);

/// All but the error.
std::string render(const v1::SweepReport &Report, const Style &Ink);
std::string render(const v1::SweepList &List, const Style &Ink);
std::string render(const v1::Group &Group, const Style &Ink);
std::string render(const v1::GroupList &List, const Style &Ink);
std::string render(const v1::PassRanking &Ranking, const Style &Ink);

/// A row of titles, and at most \p Max regressions.
Style::Table regressionTable(const v1::SweepReport &Report, size_t Max);

} // namespace passblame

#endif
