#include "pipelines/blame/checks/Losses.h"

#include "pipelines/blame/Verdict.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "support/text/EnumNames.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace passblame {

/// The first run finds the losses, and the second confirms and explains them.
static void follow(v1::RunSpec Spec, v1::Check Check, Runner &Runs,
                   Outcome &Found) {
  Spec.set_verify(true);
  v1::RunResult First = Runs.run(Spec);
  if (!First.finished() || !First.failures().empty()) {
    Found.Doubts.push_back("the run for " + spell(Check) + " ends early" +
                           (First.failures().empty()
                                ? ": " + First.error()
                                : ", in " +
                                      First.failures(0).finding().pass_label() +
                                      "; the default checks say why"));
    return;
  }
  if (First.losses().empty())
    return;

  Spec.set_verify(false);
  Spec.set_detailed(true);
  for (const v1::Finding &Loss : First.losses())
    *Spec.add_focus()->mutable_finding() = Loss;
  v1::RunResult Second = Runs.run(Spec);
  for (const v1::Finding &Loss : First.losses()) {
    auto Again = find_if(Second.losses(), [&](const v1::Finding &Other) {
      return Other.execution() == Loss.execution() &&
             StringRef(Other.message()).split('\n').first == Loss.message();
    });
    if (Again != Second.losses().end())
      Found.Findings.push_back(*Again);
    else
      Found.Doubts.push_back("a loss in " + Loss.pass_label() +
                             " did not repeat");
  }
}

static bool hasMetadata(const Module &M, StringRef Kind) {
  unsigned Id = M.getMDKindID(Kind);
  return any_of(M, [&](const Function &F) {
    return any_of(instructions(F),
                  [&](const Instruction &I) { return I.getMetadata(Id); });
  });
}

Error blameLosses(const v1::Request &Request, const Input &In, Runner &Runs,
                  Outcome &Found, v1::Report &Report) {
  bool HasFailed = hasFailure(Found);
  for (v1::Check Check : {v1::CHECK_DEBUG_LOSS, v1::CHECK_METADATA_LOSS}) {
    if (!is_contained(Request.checks(), Check))
      continue;
    if (HasFailed) {
      Report.add_notes(spell(Check) + " was not checked, because a pass fails");
      Report.set_incomplete(true);
      continue;
    }
    v1::RunSpec Spec;
    if (Check == v1::CHECK_DEBUG_LOSS) {
      Spec.set_twin(v1::TWIN_DEBUG);
      Spec.set_follow_debug_info(true);
    } else {
      if (In.MachineFunctions)
        return inconclusive("metadata-loss follows IR, and " +
                            Request.module().name() + " is machine IR");
      if (In.DiscardedTbaa && is_contained(Request.metadata(), "tbaa"))
        return invalidInput(Request.module().name() +
                            " has a malformed !tbaa tag, for which LLVM "
                            "discards them all as it reads bitcode");
      Spec.set_twin(v1::TWIN_AS_GIVEN);
      *Spec.mutable_follow_metadata() = Request.metadata();
      for (const std::string &Kind : Request.metadata())
        if (!hasMetadata(*In.Module, Kind))
          Report.add_notes("the module starts without any !" + Kind);
    }
    follow(Spec, Check, Runs, Found);
  }
  return Error::success();
}

} // namespace passblame
