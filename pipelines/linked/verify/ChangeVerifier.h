// Verifies only the IR whose stamp has changed, in a worker and inside a
// compiler alike. It only detects a failure. A replay that verifies the whole
// module finds the pass to blame.

#ifndef PASSBLAME_PIPELINES_LINKED_VERIFY_CHANGEVERIFIER_H
#define PASSBLAME_PIPELINES_LINKED_VERIFY_CHANGEVERIFIER_H

#include "pipelines/linked/verify/BlockVerifier.h"
#include "proto/run.pb.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace passblame {

class ChangeVerifier {
public:
  virtual ~ChangeVerifier() = default;

  /// Takes \p Valid as the state that changes are measured from.
  void start(llvm::Module &Valid);
  /// An earlier pass may have broken IR outside its own unit. This checks it
  /// before the next pass repairs or deletes it.
  void beforePass(v1::Reach Reach);
  void afterPass(v1::Reach Reach);
  /// A pass has run whose changes are not looked at.
  void afterUnwatchedPass();

protected:
  using Visitor = llvm::function_ref<void(llvm::Function &)>;
  /// Calls \p Visit for each function that the current pass works on.
  virtual void forEachInReach(Visitor Visit) const = 0;
  /// \p F is null for the module outside its functions.
  virtual bool mustBeValid(const llvm::Function *F) const = 0;
  /// The verifier has complained. That may come from its stale cache, so it has
  /// to be confirmed. \p F is as above.
  virtual void suspect(const llvm::Function *F) = 0;

private:
  void check(llvm::Function &F);
  void checkCallees(llvm::Function &Caller);
  void checkGlobals();

  llvm::Module *M = nullptr;
  std::unique_ptr<BlockVerifier> Filter;
  llvm::DenseMap<const llvm::Function *, uint64_t> Stamps;
  uint64_t GlobalsStamp = 0;
  /// What was stamped after the previous pass needs no stamp before the next.
  const llvm::Function *JustChecked = nullptr;
  bool AllIsChecked = false;
  const llvm::Function *LastCaller = nullptr;
};

} // namespace passblame

#endif
