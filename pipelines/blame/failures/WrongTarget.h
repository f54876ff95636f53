#ifndef PASSBLAME_PIPELINES_BLAME_FAILURES_WRONGTARGET_H
#define PASSBLAME_PIPELINES_BLAME_FAILURES_WRONGTARGET_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// Rejects the input if \p First crashes only because the module was made for
/// another target than the one that it is given.
Rejection checkTargetFits(Investigation &Inv, const Run &First);

} // namespace passblame

#endif
