// Reports for other programs. Each writer gets a sweep. asSweep() makes one of
// a single check.

#ifndef PASSBLAME_CLIENT_RENDER_CIFORMATS_H
#define PASSBLAME_CLIENT_RENDER_CIFORMATS_H

#include "client/render/Style.h"
#include "proto/sweep.pb.h"
#include "support/Status.h"

#include <functional>
#include <span>

namespace passblame {

using TakeResult = std::function<void(const v1::Report &)>;
/// Calls its argument for each result, as they may not all fit in memory.
using ForEachResult = std::function<absl::Status(const TakeResult &)>;

absl::StatusOr<std::string> junit(const v1::SweepReport &Report,
                                  const ForEachResult &ForEach,
                                  const TextStyle &Style);
absl::StatusOr<std::string> sarif(const v1::SweepReport &Report,
                                  const ForEachResult &ForEach);
/// Gets a finding from the store, by its ID.
using FindStored =
    std::function<absl::StatusOr<v1::Sighting>(const std::string &)>;
absl::StatusOr<std::string> html(const v1::SweepReport &Report,
                                 const ForEachResult &ForEach,
                                 const FindStored &Find);
std::string markdown(const v1::SweepReport &Report, const TextStyle &Style);

v1::SweepReport asSweep(std::span<const v1::Report> Reports,
                        v1::Verdict Verdict);

/// Returns an empty group for a finding that has none.
const v1::Group &groupOf(const v1::Finding &Finding,
                         const v1::SweepReport &Report);

/// Whether one entry's findings of \p Group fail the build.
bool failsGate(const v1::Report &Result, const v1::Group &Group,
               const v1::SweepReport &Report);
/// Whether an unchecked entry fails the build, because the baseline checked it.
bool isNoLongerChecked(const v1::Report &Result, const v1::SweepReport &Report);

} // namespace passblame

#endif
