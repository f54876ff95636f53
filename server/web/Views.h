// The messages as values for the templates.

#ifndef PASSBLAME_SERVER_WEB_VIEWS_H
#define PASSBLAME_SERVER_WEB_VIEWS_H

#include "proto/sweep.pb.h"
#include "server/web/Template.h"
#include "support/repro/StoredRequest.h"

namespace passblame::web {

/// Rows of the lists.
Value passRow(const v1::PassRanking::Row &Pass);
/// \p Filters, the query of a URL, is kept in its links.
Value groupRow(const v1::Group &Group, const std::string &Filters);
/// Of the first \p Max groups.
Value groupRows(const v1::SweepReport &Report, size_t Max, bool OnlyFailing);
Value findingRow(const v1::Finding &Finding, const v1::Job &Job);
Value sweepRow(const v1::Sweep &Sweep);
Value jobRow(const v1::Job &Job);

/// \p Safe is what makeSafe returns for the request of the finding's job.
Value findingView(const v1::Sighting &Seen, const SafeRequest &Safe);
Value reproducerView(const v1::Reproducer &Stored);
Value jobView(const v1::Job &Job);
Value sweepView(const v1::SweepReport &Report);
/// A bar for each sweep. They come newest first.
Value trendView(const v1::SweepList &Nights);

/// A page of the sweep and of each group's example, which needs no server.
std::string selfContained(const v1::SweepReport &Report);

/// A name that is also a part of a link.
Value linked(const std::string &Name);
/// Empty for no time.
std::string minute(const google::protobuf::Timestamp &Time);

} // namespace passblame::web

#endif
