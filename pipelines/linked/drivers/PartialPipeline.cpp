#include "pipelines/linked/drivers/PartialPipeline.h"

#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/PipelineText.h"
#include "pipelines/linked/drivers/Rejection.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace passblame {

static constexpr std::array<StringLiteral, 4> Options{
    "start-before", "start-after", "stop-before", "stop-after"};

static std::string &valueOf(StringRef Option) {
  return *static_cast<Flags::Text *>(cl::getRegisteredOptions().lookup(Option));
}

std::vector<const PassInfo *> registeredPasses() {
  struct : PassRegistrationListener {
    void passEnumerate(const PassInfo *Info) override { All.push_back(Info); }
    std::vector<const PassInfo *> All;
  } Collector;
  PassRegistry::getPassRegistry()->enumerateWith(&Collector);
  return Collector.All;
}

Expected<const PassInfo *> findLegacyPass(StringRef Name, StringRef Option) {
  if (const PassInfo *Found = Pass::lookupPassInfo(Name))
    return Found;
  std::vector<std::string> Known;
  for (const PassInfo *Info : registeredPasses())
    Known.push_back(Info->getPassArgument().str());
  return reject(v1::REASON_UNKNOWN_LLC_PASS,
                {{"pass", Name},
                 {"option", Option},
                 {"suggestion", nearestName(Name, Known)}});
}

bool worksOnMachineCode(const Pass &P) {
  AnalysisUsage Usage;
  P.getAnalysisUsage(Usage);
  return is_contained(Usage.getRequiredSet(),
                      &MachineModuleInfoWrapperPass::ID);
}

static std::vector<const Pass *> wholePipeline(TargetMachine &Target) {
  // The passes are never freed: they refer to each other, and never run.
  struct : legacy::PassManagerBase {
    void add(Pass *P) override { All.push_back(P); }
    std::vector<const Pass *> All;
  } Recorder;
  std::array<std::string, Options.size()> Saved;
  auto Swap = [&] {
    for (auto [Option, Value] : zip(Options, Saved))
      std::swap(valueOf(Option), Value);
  };
  Swap();
  static raw_null_ostream Nowhere;
  Target.addPassesToEmitFile(Recorder, Nowhere, nullptr, CodeGenFileType::Null,
                             flags().DisableVerify);
  Swap();
  return Recorder.All;
}

Expected<PipelineStart> findStart(TargetMachine &Target) {
  PipelineStart Found;
  std::vector<const Pass *> Whole;
  for (StringRef Option : Options) {
    std::string Value = valueOf(Option);
    if (Value.empty())
      continue;
    auto [Name, Number] = StringRef(Value).split(',');
    Expected<const PassInfo *> Info = findLegacyPass(Name, Option);
    if (!Info)
      return Info.takeError();
    if (Whole.empty())
      Whole = wholePipeline(Target);

    int Earlier = 0;
    Number.getAsInteger(10, Earlier);
    auto Named = find_if(Whole, [&](const Pass *P) {
      return P->getPassID() == (*Info)->getTypeInfo() && Earlier-- == 0;
    });
    if (Named == Whole.end())
      return reject(v1::REASON_PASS_NOT_IN_PIPELINE,
                    {{"option", Option}, {"pass", Value}});
    if (!Option.starts_with("start"))
      continue;
    auto First = Option == "start-after" ? std::next(Named) : Named;
    for (const Pass *P : make_range(Whole.begin(), First)) {
      Found.Skipped.push_back(P->getPassID());
      Found.IsPastSelection |= worksOnMachineCode(*P);
    }
  }
  Found.IsPastSelection |= !flags().RunPasses.empty();
  return Found;
}

Error checkStartFits(const PipelineStart &Start, const Input &In,
                     const MachineModuleInfo &Machine) {
  StringRef Name = In.Module->getName();
  if (Start.IsPastSelection && !In.MachineFunctions)
    return reject(v1::REASON_START_IS_TOO_LATE, {{"file", Name}});
  for (const Function &F : *In.Module)
    if (const MachineFunction *MF = Machine.getMachineFunction(F);
        MF && !MF->empty() && !Start.IsPastSelection &&
        !MF->getProperties().hasProperty(
            MachineFunctionProperties::Property::Selected))
      return reject(v1::REASON_START_IS_TOO_EARLY,
                    {{"file", Name}, {"path", Name}});
  return Error::success();
}

} // namespace passblame
