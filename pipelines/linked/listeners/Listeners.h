// The listeners that a run can have, each in a file of its own.

#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_LISTENERS_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_LISTENERS_H

#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

/// Verifies the IR whose stamp has changed.
std::unique_ptr<Listener> verifyChanges(PassTracker &Tracker);
/// Verifies the whole module: after every pass, or across a window.
std::unique_ptr<Listener> verifyWholeModule(PassTracker &Tracker);
/// Verifies machine code at its checkpoints.
std::unique_ptr<Listener> verifyMachineCode(PassTracker &Tracker);
/// Finds the passes that lose source locations or variables.
std::unique_ptr<Listener> followDebugInfo(PassTracker &Tracker);
/// Finds the passes that lose tags such as !tbaa.
std::unique_ptr<Listener> followMetadata(PassTracker &Tracker);
/// Fingerprints the output.
std::unique_ptr<Listener> summarizeOutput(PassTracker &Tracker);
/// Fingerprints each function after each pass.
std::unique_ptr<Listener> traceFunctions(PassTracker &Tracker);
/// Prints chosen functions after chosen passes.
std::unique_ptr<Listener> takeSnapshots(PassTracker &Tracker);
/// Notes the executions that change something.
std::unique_ptr<Listener> listChanges(PassTracker &Tracker);
/// Notes each execution on chosen functions, and whether it changes them.
std::unique_ptr<Listener> recordHistory(PassTracker &Tracker);
/// Prints the module before a chosen execution, and ends the run.
std::unique_ptr<Listener> extractModule(PassTracker &Tracker);

/// Adds the listeners that the run's spec asks for.
void addChecks(PassTracker &Tracker);

} // namespace passblame

#endif
