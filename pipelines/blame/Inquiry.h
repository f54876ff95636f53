#ifndef PASSBLAME_PIPELINES_BLAME_INQUIRY_H
#define PASSBLAME_PIPELINES_BLAME_INQUIRY_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// Answers the request's inquiry from one run, and judges no pass.
void answerInquiry(Investigation &Inv);

} // namespace passblame

#endif
