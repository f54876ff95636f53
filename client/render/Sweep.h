// Sweeps, groups and passes as text.

#ifndef PASSBLAME_CLIENT_RENDER_SWEEP_H
#define PASSBLAME_CLIENT_RENDER_SWEEP_H

#include "client/render/Style.h"
#include "proto/sweep.pb.h"

namespace passblame {

/// Such as "2 new groups, 1 fixed".
std::string headline(const v1::SweepReport &Report);
/// Such as "instcombine breaks the verifier".
std::string headline(const v1::Group &Group);
/// Such as "new" or "known". Empty when there is nothing to compare with.
std::string standing(const v1::Group &Group);
/// Such as "3 findings in 2 modules".
std::string extent(const v1::Group &Group);
/// Such as "4 inputs, 8 entries: 7 clean, 1 skipped".
std::string describe(const v1::Totals &Sums);
/// Its ID, its name and its labels.
std::string describe(const v1::Sweep &Sweep);

/// All but the error.
std::string render(const v1::SweepReport &Report, const Style &Ink);
std::string render(const v1::SweepList &List, const Style &Ink);
std::string render(const v1::Group &Group, const Style &Ink);
std::string render(const v1::GroupList &List, const Style &Ink);
std::string render(const v1::PassRanking &Ranking, const Style &Ink);

} // namespace passblame

#endif
