// In the bisection of a build, the launcher makes the variant of each file that
// the search asks for, and keeps it.

#ifndef PASSBLAME_CLIENT_LAUNCH_VARIANTS_H
#define PASSBLAME_CLIENT_LAUNCH_VARIANTS_H

#include "client/launch/Invocation.h"
#include "client/launch/Journal.h"

namespace passblame {

/// The names of variants. Any other is an output that the search has put among
/// the kept ones.
inline constexpr const char *Optimized = "optimized",
                            *Unoptimized = "unoptimized";

/// The suffixes of the journal's files for a step. The first names the variant
/// to make, and the second the one that was made last.
inline constexpr const char *WantedSuffix = ".wanted", *MadeSuffix = ".made";

/// This file of a step is there if its source compiles only when optimised.
inline constexpr const char *NeedsPassesSuffix = ".needs-passes";

/// Where the output of a variant is kept.
std::filesystem::path keptOutput(const Journal &Notes, const v1::Step &Step,
                                 const std::string &Variant);

[[noreturn]] void makeVariant(const Invocation &Command, v1::Step Step,
                              const Journal &Notes);

} // namespace passblame

#endif
