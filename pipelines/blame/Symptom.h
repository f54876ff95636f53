// What makes two findings the same bug. People keep group IDs in their
// repositories, so the ID of a given finding must never change.

#ifndef PASSBLAME_PIPELINES_BLAME_SYMPTOM_H
#define PASSBLAME_PIPELINES_BLAME_SYMPTOM_H

#include "proto/report.pb.h"

namespace passblame {

/// The message or the top frames, without what depends on the module or on the
/// build of LLVM. It is empty where the kind and the pass say all.
std::string groupSymptom(const v1::Finding &Finding);

std::string groupId(const v1::Finding &Finding);

} // namespace passblame

#endif
