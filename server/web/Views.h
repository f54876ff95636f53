// Turns messages into values for the templates.

#ifndef PASSBLAME_SERVER_WEB_VIEWS_H
#define PASSBLAME_SERVER_WEB_VIEWS_H

#include "proto/sweep.pb.h"
#include "server/web/Value.h"
#include "storage/Groups.h"
#include "support/repro/Bundle.h"

namespace passblame::web {

inline constexpr int MaxGroupsOnPage = 200;
/// The seconds after which a page loads itself again.
inline constexpr const char *ReloadWhileBusy = "5", *ReloadWhileIdle = "60";
/// The files of a finding that have its whole diffs.
inline constexpr const char *WholeDiffName = "whole.diff",
                            *WholeOutputDiffName = "assembly.diff";

Value passRow(const v1::PassRanking::Row &Pass);
/// \p Filters, the query of a URL, is kept in its links.
Value groupRow(const v1::Group &Group, const std::string &Filters);
/// Returns the rows of the first \p Max groups.
Value groupRows(const v1::SweepReport &Report, size_t Max, bool OnlyFailing);
Value findingRow(const v1::Finding &Finding, const v1::Job &Job,
                 const KnownGroups &Known);
Value sweepRow(const v1::Sweep &Sweep);
Value jobRow(const v1::Job &Job);
Value entryRow(const v1::Entry &Entry);

/// All but its "reproduce" and its "report".
Value findingView(const v1::Sighting &Seen);
/// All but the links to the files of \p Made.
Value reproduceView(const v1::Sighting &Seen, const std::optional<Bundle> &Made,
                    bool HasDownloads = true);
/// \p Url is where a group is reported, or empty.
Value reportedView(const std::string &Url);
Value jobView(const v1::Job &Job, const KnownGroups &Known);
Value sweepView(const v1::SweepReport &Report);

/// Returns a page of the sweep and of each group's example, which needs no
/// server.
std::string standalonePage(const v1::SweepReport &Report);

/// Returns \p Name both as text and as a part of a URL.
Value linkView(const std::string &Name);
Value fileView(const v1::File &File);
/// Returns the job's module, with the name under which a browser saves it.
v1::File savedModule(const v1::Job &Job);
std::string describeSize(uint64_t Bytes);
/// Formats a time to the minute. An unset time gives an empty string.
std::string formatTime(const google::protobuf::Timestamp &Time);

} // namespace passblame::web

#endif
