#include "pipelines/linked/worker/Run.h"

#include "pipelines/blame/Runner.h"
#include "pipelines/linked/drivers/Assumptions.h"
#include "pipelines/linked/drivers/Codegen.h"
#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/drivers/Edits.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Optimizer.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/Twins.h"
#include "pipelines/linked/drivers/UnknownCpus.h"
#include "pipelines/linked/listeners/Listeners.h"

#include "llvm/InitializePasses.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace passblame {

void initializeLlvm() {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  // A flag can name a legacy pass only once it is registered, so these are the
  // groups that llc has.
  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  for (auto *Register :
       {initializeCore, initializeTransformUtils, initializeScalarOpts,
        initializeVectorization, initializeCodeGen,
        initializeExpandReductionsPass, initializeScavengerTestPass,
        initializePostInlineEntryExitInstrumenterPass,
        initializeReplaceWithVeclibLegacyPass})
    Register(Registry);
  flags();
}

static Error runStages(const v1::Request &Request, Input &In,
                       PassTracker &Tracker) {
  const v1::RunSpec &Spec = Tracker.spec();
  if (Request.has_edit())
    return runEdits(In, Tracker);
  v1::DebugInfo Source = debugInfoSource(Request, hasDebugInfo(*In.Module));
  if (Spec.variant().twin() != v1::TWIN_AS_GIVEN)
    for (cl::Option *Own : givenDebugifyOptions())
      Own->reset();
  if (Spec.variant().only_subtargets()) {
    PhaseScope Reading(Phase::ReadingInput);
    for (const Function &F : *In.Module)
      if (In.Target && !F.isDeclaration())
        In.Target->getSubtargetImpl(F);
    return Error::success();
  }
  if (Spec.variant().without_unknown_cpus())
    removeUnknownCpus(In);
  const std::string &Optimized = Spec.variant().start().module();
  if (!In.MachineFunctions && Optimized.empty())
    makeTwin(Spec.variant().twin(), Source, *In.Module);

  std::optional<std::string> Output;
  if (!Optimized.empty()) {
    Output = Optimized;
    Tracker.skipOptimizer();
  } else if (Request.tool() == v1::TOOL_OPT) {
    OptOutput Form = OptOutput::None;
    if (Request.codegen() || Spec.inquiry().measure().has_limit())
      Form = OptOutput::ForLlc;
    else if (Spec.record().output())
      Form = OptOutput::AsFlagsSay;
    if (Error Failed = runOptimizer(In, Tracker, Form).moveInto(Output))
      return Failed;
    if (Spec.record().codegen_start())
      Tracker.reportOptimized(*Output);
  }
  if (Tracker.generatesCode()) {
    Input *Lowered = &In;
    // Going through bitcode gives llc exactly what a pipe from opt would.
    static std::string Bitcode = Output.value_or("");
    static std::optional<Input> Reread;
    if (Output) {
      if (Error Failed =
              readInput(Bitcode, "<stdin>", v1::TOOL_LLC, /*MayBeEmpty=*/true)
                  .moveInto(Reread))
        return reject(v1::REASON_CODEGEN_REFUSES_RESULT, {},
                      reasonOf(std::move(Failed)));
      Lowered = &*Reread;
      if (Spec.inquiry().without_assumptions())
        dropAssumptions(*Lowered->Module);
    }
    if (!Lowered->MachineFunctions)
      keepOnlyChosenFunctions(*Lowered->Module, Spec.variant());
    if (Error Failed = runCodegen(*Lowered, Source, Tracker).moveInto(Output))
      return Failed;
  }

  if (Spec.record().output() && Output)
    Tracker.reportOutput(*Output);
  return Error::success();
}

void runTwin(const v1::Request &Request, const v1::RunSpec &Spec, Input &In,
             const Socket &Job) {
  PassTracker Tracker(Request, Spec, Job);
  addListeners(Tracker);
  if (Error Failed = runStages(Request, In, Tracker)) {
    v1::RunResult Result;
    *Result.mutable_reason() = reasonOf(std::move(Failed));
    Job.send(Result);
    _exit(0);
  }
  Tracker.finish();
}

} // namespace passblame
