#include "pipelines/linked/verify/CachingVerifier.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace passblame {

CachingVerifier::CachingVerifier(Module &M)
    : M(M), Verifier(createVerifierPass(/*FatalErrors=*/false)) {
  Verifier->doInitialization(M);
}

/// The verifier pass reports errors only by printing them.
bool CachingVerifier::isSilent(function_ref<void()> Verify) {
  uint64_t Printed = errs().tell();
  Verify();
  if (errs().tell() == Printed)
    return true;
  // Once a verifier has seen bad debug info, it skips some of its checks.
  Verifier->doInitialization(M);
  return false;
}

bool CachingVerifier::accepts(Function &F) {
  return isSilent([&] { Verifier->runOnFunction(F); });
}

bool CachingVerifier::acceptsGlobals() {
  return isSilent([&] { Verifier->doFinalization(M); });
}

} // namespace passblame
