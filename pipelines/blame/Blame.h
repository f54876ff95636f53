#ifndef PASSBLAME_PIPELINES_BLAME_BLAME_H
#define PASSBLAME_PIPELINES_BLAME_BLAME_H

#include "pipelines/blame/Verdict.h"

namespace passblame {

struct Input;

/// Makes the runs that \p Request calls for, and weighs their results.
Conclusion investigate(const v1::Request &Request, const Input &In,
                       Runner &Runs);

} // namespace passblame

#endif
