#ifndef PASSBLAME_PIPELINES_BLAME_INPUTNOTES_H
#define PASSBLAME_PIPELINES_BLAME_INPUTNOTES_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// Fills in what the report says of the input, whatever the runs will show.
void describeInput(Investigation &Inv);

} // namespace passblame

#endif
