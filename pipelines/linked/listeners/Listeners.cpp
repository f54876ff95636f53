#include "pipelines/linked/listeners/Listeners.h"

namespace passblame {

void addChecks(PassTracker &Tracker) {
  const v1::RunSpec &Spec = Tracker.spec();
  bool VerifiesAll = Spec.verify() && Spec.exhaustive();
  // Verifiers come first: the others cannot rely on reading broken code.
  for (auto [IsWanted, Create] : {
           std::pair{Spec.verify() && !VerifiesAll, &verifyChanges},
           {Spec.has_window() || VerifiesAll, &verifyWholeModule},
           {Spec.verify_machine_code(), &verifyMachineCode},
           {Spec.follow_debug_info(), &followDebugInfo},
           {!Spec.follow_metadata().empty(), &followMetadata},
           {Spec.summarize(), &summarizeOutput},
           {Spec.trace(), &traceFunctions},
           {!Spec.snapshots().empty(), &takeSnapshots},
           {!Spec.chronicle().empty(), &recordHistory},
           {Spec.inquiry().list_changes() ||
                Spec.inquiry().has_explain_change(),
            &listChanges},
           {Spec.inquiry().has_module_before(), &extractModule},
       })
    if (IsWanted)
      Tracker.addListener(Create(Tracker));
}

} // namespace passblame
