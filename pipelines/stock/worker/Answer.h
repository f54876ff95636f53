#ifndef PASSBLAME_PIPELINES_STOCK_WORKER_ANSWER_H
#define PASSBLAME_PIPELINES_STOCK_WORKER_ANSWER_H

#include "pipelines/blame/Blame.h"
#include "pipelines/stock/Job.h"

namespace passblame {

/// Answers a job whose files have been written.
BlameResult answer(Job &Work);

} // namespace passblame

#endif
