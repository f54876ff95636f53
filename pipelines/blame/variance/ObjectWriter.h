#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_OBJECTWRITER_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_OBJECTWRITER_H

#include "pipelines/blame/variance/RunPair.h"

namespace passblame {

/// For twins whose objects differ although their assembly does not.
void blameObjectWriter(Investigation &Inv, const RunPair &Objects);

} // namespace passblame

#endif
