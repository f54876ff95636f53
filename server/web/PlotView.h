#ifndef PASSBLAME_SERVER_WEB_PLOTVIEW_H
#define PASSBLAME_SERVER_WEB_PLOTVIEW_H

#include "proto/report.pb.h"
#include "server/web/Value.h"

namespace passblame::web {

/// Returns the lines of a regression's metric along both pipelines. It is empty
/// if there are too few points.
Value plotView(const v1::MetricGap &Gap);

} // namespace passblame::web

#endif
