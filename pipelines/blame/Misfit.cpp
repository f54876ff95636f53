#include "pipelines/blame/Misfit.h"

#include "pipelines/blame/Conclusion.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/PassTracker.h"
#include "pipelines/linked/drivers/Rejection.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace passblame {

static StringRef cpuOf(const Function &F) {
  return F.getFnAttribute("target-cpu").getValueAsString();
}

static std::vector<Function *> withForeignCpu(const Input &In) {
  std::vector<Function *> Found;
  for (Function &F : *In.Module)
    if (In.Target && !F.isDeclaration() && !cpuOf(F).empty() &&
        !In.Target->getMCSubtargetInfo()->isCPUStringValid(cpuOf(F)))
      Found.push_back(&F);
  return Found;
}

static std::string describeCpu(const Input &In, const Function &F) {
  return toUtf8(
      formatv("{0} has the target-cpu '{1}', which LLVM does not know for {2}",
              nameOf(F), cpuOf(F), In.Target->getTargetTriple().str())
          .str());
}

void noteMisfits(const Input &In, v1::Report &Report) {
  if (std::vector<Function *> Foreign = withForeignCpu(In); !Foreign.empty())
    Report.add_notes(describeCpu(In, *Foreign.front()));
  if (In.Target && !flags().Triple.empty() && flags().DataLayout.empty() &&
      In.Target->createDataLayout() != In.Module->getDataLayout())
    Report.add_notes("the optimiser keeps the module's data layout, which is "
                     "not the target's");
}

static bool crashes(const v1::RunResult &Result) {
  return !Result.failures().empty() &&
         Result.failures(0).finding().kind() == v1::FINDING_KIND_CRASH;
}

/// Runs are forks, so they see the module as it is at the time.
static bool crashesWithoutCpus(ArrayRef<Function *> Foreign, const Run &First,
                               Runner &Runs) {
  SmallVector<AttributeList> Before;
  for (Function *F : Foreign) {
    Before.push_back(F->getAttributes());
    for (StringRef Name : {"target-cpu", "tune-cpu", "target-features"})
      F->removeFnAttr(Name);
  }
  bool StillCrashes = crashes(Runs.run(First.Spec));
  for (auto [F, Attributes] : zip(Foreign, Before))
    F->setAttributes(Attributes);
  return StillCrashes;
}

Error checkTargetFits(const Input &In, const Run &First, Runner &Runs) {
  if (!crashes(First.Result))
    return Error::success();
  const std::string &Message = First.Result.failures(0).finding().message();
  if (std::vector<Function *> Foreign = withForeignCpu(In);
      !Foreign.empty() && !crashesWithoutCpus(Foreign, First, Runs))
    return invalidInput("LLVM dies of a CPU that does not fit the target; "
                        "compile the module for this target: " +
                        Message);

  // LLVM sets a target up for a function's CPU and features when the first pass
  // asks about it. If that alone dies the same death, the pass is innocent.
  v1::RunSpec Spec;
  Spec.set_twin(v1::TWIN_AS_GIVEN);
  Spec.set_only_subtargets(true);
  v1::RunResult Alone = Runs.run(Spec);
  return StringRef(Alone.error()).contains(Message) ? endedEarly(Alone)
                                                    : Error::success();
}

} // namespace passblame
