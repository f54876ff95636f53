#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_INPUTFACTS_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_INPUTFACTS_H

#include "pipelines/blame/Runner.h"
#include "pipelines/linked/drivers/Input.h"

namespace passblame {

/// What the method has to know about \p In and the parsed flags. This changes
/// nothing that a run could notice.
InputFacts gatherFacts(const v1::Request &Request, const Input &In);

} // namespace passblame

#endif
