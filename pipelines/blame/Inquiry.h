#ifndef PASSBLAME_PIPELINES_BLAME_INQUIRY_H
#define PASSBLAME_PIPELINES_BLAME_INQUIRY_H

#include "pipelines/blame/Verdict.h"

namespace passblame {

/// Answers the request's inquiry from one run, and judges no pass.
void inquire(const v1::Request &Request, Runner &Runs, Conclusion &Answered);

} // namespace passblame

#endif
