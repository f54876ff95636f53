#include "pipelines/run/PartialPipeline.h"

#include "pipelines/run/Flags.h"
#include "pipelines/run/PipelineText.h"
#include "pipelines/run/Rejection.h"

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
  return usageError("unknown pass '" + Name + "' in -" + Option +
                    suggestion(Name, Known));
}

static std::vector<AnalysisID> wholePipeline(TargetMachine &Target) {
  // The passes are never freed: they refer to each other, and never run.
  struct : legacy::PassManagerBase {
    void add(Pass *P) override { Ids.push_back(P->getPassID()); }
    std::vector<AnalysisID> Ids;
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
  return Recorder.Ids;
}

Expected<std::vector<AnalysisID>> passesBeforeStart(TargetMachine &Target) {
  std::vector<AnalysisID> Skipped;
  for (StringRef Option : Options) {
    std::string Value = valueOf(Option);
    if (Value.empty())
      continue;
    auto [Name, Number] = StringRef(Value).split(',');
    Expected<const PassInfo *> Info = findLegacyPass(Name, Option);
    if (!Info)
      return Info.takeError();
    if (Option.starts_with("stop"))
      continue;

    int Earlier = 0;
    Number.getAsInteger(10, Earlier);
    Skipped = wholePipeline(Target);
    auto Start = find_if(Skipped, [&](AnalysisID Id) {
      return Id == (*Info)->getTypeInfo() && Earlier-- == 0;
    });
    if (Start == Skipped.end())
      return usageError("-" + Option + "=" + Value +
                        " names no pass of this pipeline; `passblame pipeline` "
                        "lists them");
    Skipped.erase(Option.ends_with("after") ? Start + 1 : Start, Skipped.end());
  }
  return Skipped;
}

} // namespace passblame
