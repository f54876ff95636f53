// Turns messages into values for the templates.

#ifndef PASSBLAME_SERVER_WEB_VIEWS_H
#define PASSBLAME_SERVER_WEB_VIEWS_H

#include "proto/sweep.pb.h"
#include "server/web/Template.h"
#include "support/repro/StoredRequest.h"

namespace passblame::web {

Value passRow(const v1::PassRanking::Row &Pass);
/// \p Filters, the query of a URL, is kept in its links.
Value groupRow(const v1::Group &Group, const std::string &Filters);
/// Returns the rows of the first \p Max groups.
Value groupRows(const v1::SweepReport &Report, size_t Max, bool OnlyFailing);
Value findingRow(const v1::Finding &Finding, const v1::Job &Job);
Value sweepRow(const v1::Sweep &Sweep);
Value jobRow(const v1::Job &Job);

/// \p Safe is what makeSafe returns for the request of the finding's job.
Value findingView(const v1::Sighting &Seen, const SafeRequest &Safe);
Value reproducerView(const v1::Reproducer &Stored);
Value jobView(const v1::Job &Job);
Value sweepView(const v1::SweepReport &Report);
/// Returns a bar for each sweep. \p Sweeps has the newest first.
Value trendView(const v1::SweepList &Sweeps);

/// Returns a page of the sweep and of each group's example, which needs no
/// server.
std::string standalonePage(const v1::SweepReport &Report);

/// Returns \p Name both as text and as a part of a URL.
Value linkView(const std::string &Name);
/// Formats a time to the minute. An unset time gives an empty string.
std::string formatTime(const google::protobuf::Timestamp &Time);

} // namespace passblame::web

#endif
