#ifndef PASSBLAME_PIPELINES_BLAME_DIFF_H
#define PASSBLAME_PIPELINES_BLAME_DIFF_H

#include "proto/run.pb.h"

namespace passblame {

/// A unified diff, for shortenDiffs(). One new instruction renumbers all that
/// follow, so lines that differ only in such numbers count as equal, unless
/// nothing else differs.
std::string diff(const v1::Listing &Old, const v1::Listing &New);

} // namespace passblame

#endif
