#ifndef PASSBLAME_PIPELINES_LINKED_VERIFY_CACHINGVERIFIER_H
#define PASSBLAME_PIPELINES_LINKED_VERIFY_CACHINGVERIFIER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Pass.h"

#include <memory>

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
  bool isSilent(llvm::function_ref<void()> Verify);

  llvm::Module &M;
  std::unique_ptr<llvm::FunctionPass> Verifier;
};

} // namespace passblame

#endif
