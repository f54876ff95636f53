#ifndef PASSBLAME_PIPELINES_BLAME_REQUIREDPASSES_H
#define PASSBLAME_PIPELINES_BLAME_REQUIREDPASSES_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// Some of llc's passes, such as instruction selection, take a number of
/// -opt-bisect-limit and run all the same. This clears the number of their
/// findings. \p First is as for countedIn.
void unnumberRequiredPasses(Investigation &Inv, v1::Twin First);

} // namespace passblame

#endif
