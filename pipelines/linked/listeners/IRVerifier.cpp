#include "pipelines/linked/listeners/IRVerifier.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Stderr.h"

#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace passblame {

CachingVerifier::CachingVerifier(Module &M)
    : M(M), Verifier(createVerifierPass(/*FatalErrors=*/false)) {
  Verifier->doInitialization(M);
}

/// The verifier pass reports errors only by printing them.
static bool isSilent(function_ref<void()> Verify) {
  uint64_t Printed = errs().tell();
  Verify();
  return errs().tell() == Printed;
}

bool CachingVerifier::accepts(Function &F) {
  return isSilent([&] { Verifier->runOnFunction(F); });
}

bool CachingVerifier::acceptsGlobals() {
  return isSilent([&] { Verifier->doFinalization(M); });
}

std::optional<v1::Finding> findVerifierFailure(const PassTracker &Tracker) {
  Module &M = Tracker.module();
  CachingVerifier Fresh(M);
  v1::Finding Found;
  std::string VerifierOutput = captureStderr([&] {
    for (Function &F : M)
      if (!F.isDeclaration() && !Tracker.isLowered(F) && !Fresh.accepts(F)) {
        Found.set_function(nameOf(F));
        return;
      }
    Fresh.acceptsGlobals();
  });
  if (VerifierOutput.empty())
    return std::nullopt;
  Found.set_kind(v1::FINDING_KIND_VERIFIER);
  Found.set_message(withoutAddresses(excerpt(VerifierOutput, 8)));
  return Found;
}

} // namespace passblame
