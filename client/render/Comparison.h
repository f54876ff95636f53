// Combines the reports of several jobs into one answer.

#ifndef PASSBLAME_CLIENT_RENDER_COMPARISON_H
#define PASSBLAME_CLIENT_RENDER_COMPARISON_H

#include "proto/report.pb.h"

#include <vector>

namespace passblame {

/// Sets the reports of one request on several toolchains side by side. The
/// last one counts as the newest.
v1::Comparison compare(const std::vector<v1::Report> &Results);

/// The same for one bug, which alone decides the verdict. \p InAnyFunction is
/// as for follow().
v1::Comparison compareFor(const v1::Finding &Wanted,
                          const std::vector<v1::Report> &Results,
                          bool InAnyFunction);

/// Returns one report for all the backends of a link, or crates of a build.
v1::Report mergeReports(const std::vector<v1::Report> &Parts, bool AreCrates);

} // namespace passblame

#endif
