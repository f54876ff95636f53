// The listeners that a run can have, each in a file of its own.

#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_CHECKS_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_CHECKS_H

#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

/// Verifies the IR whose stamp has moved.
std::unique_ptr<Listener> verifyChanges(Timeline &Events);
/// Verifies the whole module: after every pass, or across a window.
std::unique_ptr<Listener> verifyWholeModule(Timeline &Events);
/// Verifies machine code at its checkpoints.
std::unique_ptr<Listener> verifyMachineCode(Timeline &Events);
/// Finds the passes that lose source locations or variables.
std::unique_ptr<Listener> followDebugInfo(Timeline &Events);
/// Finds the passes that lose tags such as !tbaa.
std::unique_ptr<Listener> followMetadata(Timeline &Events);
/// Fingerprints the output.
std::unique_ptr<Listener> summarizeOutput(Timeline &Events);
/// Fingerprints each function after each pass.
std::unique_ptr<Listener> traceFunctions(Timeline &Events);
/// Prints chosen functions after chosen passes.
std::unique_ptr<Listener> takeSnapshots(Timeline &Events);
/// Notes the executions that change something.
std::unique_ptr<Listener> listChanges(Timeline &Events);
/// Notes each execution on chosen functions, and whether it changes them.
std::unique_ptr<Listener> chronicle(Timeline &Events);
/// Prints the module before a chosen execution, and ends the run.
std::unique_ptr<Listener> extractModule(Timeline &Events);

/// Adds the listeners that the run's spec asks for.
void addChecks(Timeline &Events);

} // namespace passblame

#endif
