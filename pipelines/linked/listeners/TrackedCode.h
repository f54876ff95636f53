#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_TRACKEDCODE_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_TRACKEDCODE_H

#include "pipelines/linked/compare/Fingerprint.h"
#include "pipelines/linked/compare/Listing.h"
#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

/// The current state of code that a listener follows by name. It is a
/// function's machine code if there is any, and otherwise its IR. The empty
/// name stands for the module outside its functions.
class TrackedCode {
public:
  TrackedCode(const PassTracker &Tracker, llvm::StringRef Name)
      : M(Tracker.module()), IsRest(Name.empty()),
        F(findFunction(Tracker.module(), Name)),
        MF(F ? Tracker.machineCode(*F) : nullptr),
        IsEmitted(F && Tracker.isEmitted(*F)) {}

  /// Whether the machine code has been written and freed.
  bool isEmitted() const { return IsEmitted; }
  bool isMachineCode() const { return MF; }
  const llvm::Function *function() const { return F; }

  uint64_t stamp() const {
    if (MF)
      return passblame::stamp(*MF);
    if (F)
      return passblame::stamp(*F);
    return IsRest ? stampGlobals(M) : 0;
  }
  /// Zero for a function without a body.
  uint64_t fingerprint() const {
    if (MF)
      return passblame::fingerprint(*MF);
    if (F)
      return passblame::fingerprint(*F);
    return IsRest ? fingerprintGlobals(M) : 0;
  }
  v1::Listing list(Debug Info) const {
    if (MF)
      return passblame::list(*MF, Info);
    if (F)
      return passblame::list(*F, Info);
    return IsRest ? listGlobals(M, Info) : v1::Listing();
  }

private:
  const llvm::Module &M;
  bool IsRest;
  const llvm::Function *F;
  const llvm::MachineFunction *MF;
  bool IsEmitted;
};

} // namespace passblame

#endif
