// LLVM's IR verifier, in the two ways that the checks need it.

#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_IRVERIFIER_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_IRVERIFIER_H

#include "pipelines/linked/drivers/PassTracker.h"

#include "llvm/Pass.h"

namespace passblame {

/// One verifier for many questions. Each call of verifyFunction walks all the
/// module's debug info again, while this remembers the nodes that it has seen.
/// That memory also goes stale, so its complaints need a second opinion.
class CachingVerifier {
public:
  explicit CachingVerifier(llvm::Module &M);

  bool accepts(llvm::Function &F);
  /// Declarations, variables and named metadata.
  bool acceptsGlobals();

private:
  llvm::Module &M;
  std::unique_ptr<llvm::FunctionPass> Verifier;
};

/// Verifies the module afresh, but for the functions that have become machine
/// code. Returns a finding with a function and a message, and no pass yet.
std::optional<v1::Finding> findVerifierFailure(const PassTracker &Tracker);

} // namespace passblame

#endif
