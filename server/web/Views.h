// The messages as values for the templates.

#ifndef PASSBLAME_SERVER_WEB_VIEWS_H
#define PASSBLAME_SERVER_WEB_VIEWS_H

#include "proto/sweep.pb.h"
#include "server/web/Template.h"

namespace passblame::web {

/// Rows of the lists.
Value passRow(const v1::PassRanking::Row &Pass);
Value groupRow(const v1::Group &Group);
Value findingRow(const v1::Finding &Finding, const v1::Job &Job);
Value sweepRow(const v1::Sweep &Sweep);
Value jobRow(const v1::Job &Job);

Value findingView(const v1::Sighting &Seen);
Value reproducerView(const v1::Reproducer &Stored);
Value jobView(const v1::Job &Job);
Value sweepView(const v1::SweepReport &Report);
/// A bar for each sweep. They come newest first.
Value trendView(const v1::SweepList &Nights);

/// A page of the sweep and of each group's example, which needs no server.
std::string selfContained(const v1::SweepReport &Report);

/// \p Text as a part of a URL.
std::string encoded(const std::string &Text);

} // namespace passblame::web

#endif
