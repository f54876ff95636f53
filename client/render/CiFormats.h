// Reports for other programs. Each writer gets a sweep, which a single check
// can pose as.

#ifndef PASSBLAME_CLIENT_RENDER_CIFORMATS_H
#define PASSBLAME_CLIENT_RENDER_CIFORMATS_H

#include "client/render/Style.h"
#include "proto/sweep.pb.h"
#include "support/Status.h"

#include <functional>
#include <span>

namespace passblame {

using TakeResult = std::function<void(const v1::Report &)>;
/// Passes on each result of a sweep, as they may not all fit in memory.
using Results = std::function<absl::Status(const TakeResult &)>;

absl::StatusOr<std::string> junit(const v1::SweepReport &Report,
                                  const Results &ForEach, const Style &Ink);
absl::StatusOr<std::string> sarif(const v1::SweepReport &Report,
                                  const Results &ForEach);
absl::StatusOr<std::string> html(const v1::SweepReport &Report,
                                 const Results &ForEach);
std::string markdown(const v1::SweepReport &Report, const Style &Ink);

v1::SweepReport asSweep(std::span<const v1::Report> Reports,
                        v1::Verdict Verdict);

/// An empty group for a finding that has none.
const v1::Group &groupOf(const v1::Finding &Finding,
                         const v1::SweepReport &Report);

/// Whether one entry's findings of \p Group fail the build.
bool failsGate(const v1::Report &Result, const v1::Group &Group,
               const v1::SweepReport &Report);
/// Whether an entry that is not checked fails the build, as it was before.
bool isNoLongerChecked(const v1::Report &Result, const v1::SweepReport &Report);

} // namespace passblame

#endif
