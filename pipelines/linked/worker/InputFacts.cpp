#include "pipelines/linked/worker/InputFacts.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/PassTracker.h"
#include "pipelines/linked/drivers/Twins.h"
#include "pipelines/linked/drivers/UnknownCpus.h"

#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace passblame {

static std::string targetOf(const v1::Request &Request, const Input &In) {
  Triple Target = In.Target ? In.Target->getTargetTriple()
                            : Triple(In.Module->getTargetTriple());
  if (Target.str().empty() && Request.codegen())
    return sys::getDefaultTargetTriple();
  return toUtf8(Target.str());
}

static bool debugInfoCoversNoCode(const Module &M) {
  auto Defined = make_filter_range(
      M, [](const Function &F) { return !F.isDeclaration(); });
  return hasDebugInfo(M) && !Defined.empty() &&
         none_of(Defined, std::mem_fn(&Function::getSubprogram));
}

static bool hasMetadata(const Module &M, StringRef Kind) {
  // getMDKindID would add an unknown kind, which then shows in the bitcode.
  SmallVector<StringRef> Kinds;
  M.getMDKindNames(Kinds);
  if (!is_contained(Kinds, Kind))
    return false;
  unsigned Id = M.getMDKindID(Kind);
  return any_of(M, [&](const Function &F) {
    return any_of(instructions(F),
                  [&](const Instruction &I) { return I.getMetadata(Id); });
  });
}

InputFacts gatherFacts(const v1::Request &Request, const Input &In) {
  const Module &M = *In.Module;
  std::vector<Function *> WithUnknownCpu = functionsWithUnknownCpu(In);
  InputFacts Known{
      .Pipeline = flags().Pipeline,
      .Target = targetOf(Request, In),
      .Notes = flags().Notes,
      .IsMachineIR = In.MachineFunctions != nullptr,
      .WritesObject = codegen::getFileType() == CodeGenFileType::ObjectFile,
      .RunsDebugify = !givenDebugifyOptions().empty(),
      .HasUnknownCpu = !WithUnknownCpu.empty(),
      .OutputHasModuleName = M.getSourceFileName() == M.getModuleIdentifier(),
      .HasDebugInfo = hasDebugInfo(M),
      .DebugInfoCoversNoCode = debugInfoCoversNoCode(M),
      .WhyDebugInfoIsDiscarded = In.DiscardedDebugInfo,
      .IsTbaaDiscarded = In.DiscardedTbaa};
  for (const std::string &Kind : Request.metadata())
    if (hasMetadata(M, Kind))
      Known.MetadataKinds.insert(Kind);

  append_range(Known.Notes, In.Notes);
  if (Known.HasUnknownCpu) {
    const Function &F = *WithUnknownCpu.front();
    std::string Note = formatv(
        "{0} has the target-cpu '{1}', which LLVM does not know for {2}",
        nameOf(F), cpuOf(F), Known.Target);
    Known.Notes.push_back(toUtf8(Note));
  }
  if (In.Target && !flags().Triple.empty() && flags().DataLayout.empty() &&
      In.Target->createDataLayout() != M.getDataLayout())
    Known.Notes.emplace_back("the optimiser keeps the module's data layout, "
                             "which is not the target's");
  return Known;
}

} // namespace passblame
