#include "pipelines/linked/drivers/Codegen.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/drivers/CodegenEvents.h"
#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/PartialPipeline.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/Targets.h"
#include "pipelines/linked/drivers/Twins.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/PassInfo.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetLoweringObjectFile.h"

using namespace llvm;

namespace passblame {

/// Builds the pipeline of -run-pass.
static Error addChosenPasses(CodegenEvents &Passes, Input &In,
                             MachineModuleInfoWrapperPass *Machine,
                             raw_ostream &Out) {
  if (!In.MachineFunctions)
    return reject(v1::REASON_RUN_PASS_NEEDS_MACHINE_IR);
  if (TargetPassConfig::hasLimitedCodeGenPipeline())
    return reject(
        v1::REASON_RUN_PASS_CONFLICT,
        {{"option", TargetPassConfig::getLimitedCodeGenPipelineReason()}});
  TargetPassConfig *Config =
      static_cast<compat::CodeGenTarget &>(*In.Target).createPassConfig(Passes);
  Config->setDisableVerify(flags().DisableVerify);
  Passes.add(Config);
  Passes.add(Machine);
  for (const std::string &Name : flags().RunPasses) {
    if (Name == "none")
      continue;
    Expected<const PassInfo *> Info = findLegacyPass(Name, "run-pass");
    if (!Info)
      return Info.takeError();
    if (!(*Info)->getNormalCtor())
      return reject(v1::REASON_PASS_CANNOT_RUN_ALONE, {{"pass", Name}});
    Config->addMachinePrePasses();
    Passes.add((*Info)->createPass());
    Config->addMachinePostPasses("");
  }
  Config->setInitialized();
  Passes.add(createPrintMIRPass(Out));
  Passes.add(createFreeMachineFunctionPass());
  return Error::success();
}

static Error build(CodegenEvents &Passes, Input &In,
                   MachineModuleInfoWrapperPass *Machine,
                   CodeGenFileType FileType, raw_pwrite_stream &Out) {
  Expected<TargetLibraryInfoImpl> Library = libraryInfo(In);
  if (!Library)
    return Library.takeError();
  TargetMachine &Target = *In.Target;
  Passes.add(new TargetLibraryInfoWrapperPass(*Library));
  compat::addRuntimeLibrary(Passes, Triple(In.Module->getTargetTriple()),
                            Target.Options);
  if (flags().ReplaysClang && Target.getOptLevel() != CodeGenOptLevel::None)
    compat::addClangPasses(Passes);

  MCContext &Symbols = Machine->getMMI().getContext();
  Symbols.setDiagnosticHandler([](const SMDiagnostic &Problem, auto &&...) {
    if (Problem.getKind() == SourceMgr::DK_Error)
      recordAndExit(ExitCause::Refusal, Problem.getMessage());
  });
  if (!flags().RunPasses.empty()) {
    if (Error Failed = addChosenPasses(Passes, In, Machine, Out))
      return Failed;
  } else if (Target.addPassesToEmitFile(Passes, Out, nullptr, FileType,
                                        flags().DisableVerify, Machine)) {
    return reject(v1::REASON_BAD_FILE_TYPE);
  }
  Target.getObjFileLowering()->Initialize(Symbols, Target);
  return Error::success();
}

static AssemblySyntax syntaxOf(const MCAsmInfo &Info) {
  AssemblySyntax Syntax{Info.getCommentString().str(),
                        {Info.getPrivateGlobalPrefix().str(),
                         Info.getPrivateLabelPrefix().str()}};
  for (const char *Data :
       {Info.getData8bitsDirective(), Info.getData16bitsDirective(),
        Info.getData32bitsDirective(), Info.getData64bitsDirective(),
        Info.getAsciiDirective(), Info.getAscizDirective(),
        Info.getZeroDirective()})
    if (Data)
      Syntax.DataDirectives.push_back(getToken(Data).first.str());
  return Syntax;
}

Expected<std::string> runCodegen(Input &In, v1::DebugInfo Source,
                                 PassTracker &Tracker) {
  PhaseScope Building(Phase::BuildingPipeline);
  const v1::RunSpec &Spec = Tracker.spec();
  Module &M = *In.Module;
  TargetMachine &Target = *In.Target;
  CodeGenFileType FileType = codegen::getFileType();
  // Assembly is the one output that every target has.
  if (Spec.variant().writes_assembly() &&
      FileType != CodeGenFileType::AssemblyFile) {
    FileType = CodeGenFileType::AssemblyFile;
    Target.Options.MCOptions.AsmVerbose = false;
    Target.Options.MCOptions.ShowMCEncoding = false;
  }
  bool MeasuresSize = Spec.inquiry().measure().metric() == v1::METRIC_SIZE;
  if (MeasuresSize)
    FileType = CodeGenFileType::ObjectFile;
  if (Spec.variant().forces_cfi())
    Target.Options.ForceDwarfFrameSection = true;

  // These live until the process ends, as freeing them is slow.
  static SmallString<0> Output;
  static raw_svector_ostream Stream(Output);
  bool WritesCode = flags().RunPasses.empty() &&
                    TargetPassConfig::willCompleteCodeGenPipeline();
  static CodegenEvents &Passes =
      *new CodegenEvents(Tracker, Output, WritesCode);
  auto *Machine = new MachineModuleInfoWrapperPass(
      &static_cast<compat::CodeGenTarget &>(Target));
  Expected<PipelineStart> Start = findStart(Target);
  if (!Start)
    return Start.takeError();
  Passes.startAt(*Start);
  if (Error Failed = build(Passes, In, Machine, FileType, Stream))
    return Failed;
  if (Tracker.spec().inquiry().list_passes()) {
    Tracker.report(Passes.list());
    return "";
  }

  if (In.MachineFunctions) {
    PhaseScope Reading(Phase::ReadingInput);
    if (In.MachineFunctions->parseMachineFunctions(M, Machine->getMMI()))
      return reject(v1::REASON_INVALID_MACHINE_IR, {{"file", M.getName()}});
    PhaseScope Internal(Phase::Internal);
    makeTwin(Spec.variant().twin(), Source, M, Machine);
  }
  if (Error Failed = checkStartFits(*Start, In, Machine->getMMI()))
    return Failed;
  Tracker.beginStage(v1::TOOL_LLC, M, Machine);
  Passes.observeAndRun(M);

  PhaseScope Internal(Phase::Internal);
  if (WritesCode && (Spec.record().output_hashes() || MeasuresSize) &&
      FileType == CodeGenFileType::ObjectFile) {
    Tracker.wroteObject(Output);
    Tracker.endStage();
  } else if (WritesCode && Spec.record().output_hashes()) {
    Assembly Comparable = canonicalize(Output.str(), Passes.parts(),
                                       syntaxOf(*Target.getMCAsmInfo()));
    Tracker.endStage(&Comparable);
  } else if (WritesCode) {
    Tracker.endStage();
  }
  return Spec.record().output() ? Output.str().str() : "";
}

} // namespace passblame
