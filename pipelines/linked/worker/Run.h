#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_RUN_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_RUN_H

#include "proto/run.pb.h"
#include "support/process/Socket.h"

namespace passblame {

struct Input;

/// Registers targets, passes and options, once per worker.
void initializeLlvm();

/// The body of a run's process: turns \p In into the twin that \p Spec asks
/// for, takes it through the request's stages, and tells \p Job what happens.
void runTwin(const v1::Request &Request, const v1::RunSpec &Spec, Input &In,
             const Socket &Job);

} // namespace passblame

#endif
