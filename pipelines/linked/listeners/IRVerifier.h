#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_IRVERIFIER_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_IRVERIFIER_H

#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

/// Verifies the module with a fresh verifier, skipping the functions that have
/// become machine code. The finding has a function and a message, but no pass.
std::optional<v1::Finding> findVerifierFailure(const PassTracker &Tracker);

} // namespace passblame

#endif
