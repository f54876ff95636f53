// Combines the reports of several jobs into one answer.

#ifndef PASSBLAME_CLIENT_RENDER_COMPARISON_H
#define PASSBLAME_CLIENT_RENDER_COMPARISON_H

#include "proto/report.pb.h"

#include <vector>

namespace passblame {

/// Sets the reports of one request on several toolchains side by side. The
/// last one counts as the newest.
v1::Comparison compare(const std::vector<v1::Report> &Results);

/// Returns one report for all the backends of a link.
v1::Report mergeBackends(const std::vector<v1::Report> &Backends);

} // namespace passblame

#endif
