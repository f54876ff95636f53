// Goes through changes that are already made, as if passes made them: those of
// Request.edit, and those that another compiler has printed.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_EDITS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_EDITS_H

#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

llvm::Error runEdits(Input &In, PassTracker &Tracker);

} // namespace passblame

#endif
