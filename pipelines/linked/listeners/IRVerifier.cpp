#include "pipelines/linked/listeners/IRVerifier.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Stderr.h"
#include "pipelines/linked/verify/CachingVerifier.h"

using namespace llvm;

namespace passblame {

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
