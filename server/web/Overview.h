#ifndef PASSBLAME_SERVER_WEB_OVERVIEW_H
#define PASSBLAME_SERVER_WEB_OVERVIEW_H

#include "server/web/Filters.h"
#include "storage/Database.h"

namespace passblame::web {

/// Judges a sweep with the baseline and the known groups of a page's URL. By
/// default, the baseline is that of the sweep's own name.
absl::StatusOr<v1::SweepReport>
judgeAsAsked(Database &Db, const std::string &Sweep, const Parameters &Params);

absl::StatusOr<Value> overviewView(Database &Db, const Parameters &Params);

} // namespace passblame::web

#endif
