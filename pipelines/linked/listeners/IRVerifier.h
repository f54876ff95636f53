// LLVM's IR verifier, in the two ways that the checks need it.

#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_IRVERIFIER_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_IRVERIFIER_H

#include "pipelines/linked/drivers/PassTracker.h"

#include "llvm/Pass.h"

namespace passblame {

/// A verifier that is reused for many functions. Each call of verifyFunction()
/// walks all the module's debug info again, while this class remembers the
/// nodes that it has seen. That cache can go stale, so a failure has to be
/// confirmed with a fresh verifier.
class CachingVerifier {
public:
  explicit CachingVerifier(llvm::Module &M);

  bool accepts(llvm::Function &F);
  /// Verifies the declarations, global variables and named metadata.
  bool acceptsGlobals();

private:
  llvm::Module &M;
  std::unique_ptr<llvm::FunctionPass> Verifier;
};

/// Verifies the module with a fresh verifier, skipping the functions that have
/// become machine code. The finding has a function and a message, but no pass.
std::optional<v1::Finding> findVerifierFailure(const PassTracker &Tracker);

} // namespace passblame

#endif
