#ifndef PASSBLAME_PIPELINES_BLAME_SHORTDIFF_H
#define PASSBLAME_PIPELINES_BLAME_SHORTDIFF_H

#include "proto/report.pb.h"

namespace passblame {

/// Cuts the diffs of the findings and changes in \p Report down to what people
/// read first, and moves the whole ones to fields of their own. A diff that is
/// short already stays as it is.
void shortenDiffs(v1::Report &Report);

} // namespace passblame

#endif
