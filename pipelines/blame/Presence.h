// Says which of several toolchains have a bug.

#ifndef PASSBLAME_PIPELINES_BLAME_PRESENCE_H
#define PASSBLAME_PIPELINES_BLAME_PRESENCE_H

#include "proto/report.pb.h"

#include <span>

namespace passblame {

/// \p Results are those of the toolchains, the oldest first. With
/// \p InAnyFunction, they may be for another module than \p Wanted is.
v1::Comparison::Row follow(const v1::Finding &Wanted,
                           std::span<const v1::Report> Results,
                           bool InAnyFunction);

} // namespace passblame

#endif
