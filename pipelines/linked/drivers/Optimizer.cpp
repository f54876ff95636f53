#include "pipelines/linked/drivers/Optimizer.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/OptimizerEvents.h"
#include "pipelines/linked/drivers/PipelineText.h"
#include "pipelines/linked/drivers/Plugins.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/Targets.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Bitcode/BitcodeWriterPass.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRPrinter/IRPrintingPasses.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Transforms/Utils/Debugify.h"

using namespace llvm;

namespace passblame {

static PGOOptions::PGOAction profileAction(Flags::Profile Kind) {
  switch (Kind) {
  case Flags::Profile::Generate:
    return PGOOptions::IRInstr;
  case Flags::Profile::Use:
    return PGOOptions::IRUse;
  case Flags::Profile::Sample:
    return PGOOptions::SampleUse;
  case Flags::Profile::None:
    break;
  }
  return PGOOptions::NoAction;
}

static std::optional<PGOOptions> profileOptions() {
  const Flags &Cli = flags();
  if (Cli.ProfileKind == Flags::Profile::None &&
      Cli.ContextProfileKind == PGOOptions::NoCSAction &&
      Cli.MemoryProfileFile.empty() && !Cli.DebugInfoForProfiling &&
      !Cli.PseudoProbes)
    return std::nullopt;

  PGOOptions Options = compat::emptyProfileOptions();
  Options.Action = profileAction(Cli.ProfileKind);
  Options.CSAction = Cli.ContextProfileKind;
  Options.ColdOptType = Cli.ColdFunctions;
  Options.ProfileFile = Cli.ProfileFile;
  Options.CSProfileGenFile = Cli.ContextProfileFile;
  Options.ProfileRemappingFile = Cli.RemappingFile;
  Options.MemoryProfile = Cli.MemoryProfileFile;
  bool NoProfile = Options.Action == PGOOptions::NoAction;
  Options.DebugInfoForProfiling = NoProfile
                                      ? Cli.DebugInfoForProfiling
                                      : Options.Action == PGOOptions::SampleUse;
  Options.PseudoProbeForProfiling = NoProfile && Cli.PseudoProbes;
  return Options;
}

namespace {

/// A default pipeline that is built by calling PassBuilder, because pipeline
/// text cannot express its tuning or the ThinLTO index that devirtualisation
/// needs.
struct DefaultPipeline {
  StringRef Kind;
  OptimizationLevel Level;
};

} // namespace

static std::optional<DefaultPipeline> findDefaultPipeline(const Input &In) {
  const Flags &Cli = flags();
  for (StringRef Kind : {"thinlto", "default", "lto-pre-link"})
    for (auto [Name, Level] : {std::pair{"<O0>", OptimizationLevel::O0},
                               {"<O1>", OptimizationLevel::O1},
                               {"<O2>", OptimizationLevel::O2},
                               {"<O3>", OptimizationLevel::O3},
                               {"<Os>", OptimizationLevel::Os},
                               {"<Oz>", OptimizationLevel::Oz}})
      if (Cli.Pipeline == Kind.str() + Name &&
          (Kind == "thinlto" ? In.Index != nullptr : Cli.Tuning.has_value()))
        return DefaultPipeline{Kind, Level};
  return std::nullopt;
}

static ModulePassManager buildDefaultPipeline(PassBuilder &Builder,
                                              const DefaultPipeline &Pipeline,
                                              const Input &In) {
  if (Pipeline.Kind == "thinlto")
    return Builder.buildThinLTODefaultPipeline(Pipeline.Level, In.Index.get());
  if (Pipeline.Kind == "default")
    return Builder.buildPerModuleDefaultPipeline(Pipeline.Level);
  return Builder.buildLTOPreLinkDefaultPipeline(Pipeline.Level);
}

static PipelineTuningOptions
tuning(std::optional<DefaultPipeline> Default = std::nullopt) {
  PipelineTuningOptions Tuning;
  if (Default) {
    // This is the default that parsing the pipeline's text would choose.
    bool Vectorizes = Default->Level.getSpeedupLevel() > 1 &&
                      Default->Level != OptimizationLevel::Oz;
    v1::Tuning Asked = flags().Tuning.value_or(v1::Tuning());
    Tuning.LoopVectorization =
        Asked.has_loop_vectorize() ? Asked.loop_vectorize() : Vectorizes;
    Tuning.SLPVectorization =
        Asked.has_slp_vectorizer() ? Asked.slp_vectorizer() : Vectorizes;
    Tuning.CallGraphProfile = !Asked.has_cg_profile() || Asked.cg_profile();
  }
  Tuning.LoopUnrolling = !flags().DisableUnrolling;
  Tuning.UnifiedLTO = flags().UnifiedLto;
  compat::setLoopFusion(Tuning, flags().LoopFusion);
  return Tuning;
}

/// Honours the -passes-ep-* options.
static void addExtensions(PassBuilder &Builder, TargetMachine *Target) {
  const Flags &Cli = flags();
  auto Insert = [&](const Flags::Text &Option) {
    return [&Option, Target](auto &Passes, auto...) {
      std::string Text = withoutSpacing(Option);
      StringRef Rest = Text;
      // clang runs this once for the module, for which opt has no spelling.
      if constexpr (std::is_same_v<decltype(Passes), ModulePassManager &>)
        if (flags().ReplaysClang &&
            Rest.consume_front("function(declare-to-assign)")) {
          Passes.addPass(AssignmentTrackingPass());
          Rest.consume_front(",");
        }
      if (Rest.empty())
        return;
      // opt reads these before it knows any plugin's passes.
      if (Error Failed = PassBuilder(Target, tuning(), profileOptions())
                             .parsePassPipeline(Passes, Rest))
        report_fatal_error(
            "-" + Option.ArgStr + ": " +
                toString(explainPipelineError(std::move(Failed))),
            /*gen_crash_diag=*/false);
    };
  };
  Builder.registerPeepholeEPCallback(Insert(Cli.Peephole));
  Builder.registerLateLoopOptimizationsEPCallback(Insert(Cli.LateLoop));
  Builder.registerLoopOptimizerEndEPCallback(Insert(Cli.LoopEnd));
  Builder.registerScalarOptimizerLateEPCallback(Insert(Cli.ScalarLate));
  Builder.registerCGSCCOptimizerLateEPCallback(Insert(Cli.CallGraphLate));
  Builder.registerVectorizerStartEPCallback(Insert(Cli.VectorizerStart));
  compat::registerVectorizerEndCallback(Builder, Insert(Cli.VectorizerEnd));
  Builder.registerPipelineStartEPCallback(Insert(Cli.PipelineStart));
  Builder.registerPipelineEarlySimplificationEPCallback(
      Insert(Cli.EarlySimplification));
  Builder.registerOptimizerEarlyEPCallback(Insert(Cli.OptimizerEarly));
  Builder.registerOptimizerLastEPCallback(Insert(Cli.OptimizerLast));
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(Insert(Cli.LtoEarly));
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Insert(Cli.LtoLast));
}

static void addWriter(ModulePassManager &Passes, OptOutput Form,
                      raw_ostream &Out) {
  const Flags &Cli = flags();
  if (Form == OptOutput::ForLlc)
    Passes.addPass(BitcodeWriterPass(Out, /*ShouldPreserveUseListOrder=*/true));
  else if (Form == OptOutput::None)
    return;
  else if (Cli.WriteText)
    Passes.addPass(
        PrintModulePass(Out, "", Cli.TextUseLists, Cli.WriteSummary));
  else if (Cli.WriteThinLto)
    Passes.addPass(compat::thinLtoWriter(Out));
  else
    Passes.addPass(BitcodeWriterPass(Out, Cli.BitcodeUseLists, Cli.WriteSummary,
                                     Cli.WriteHash));
}

static v1::RunResult list(ModulePassManager &Passes,
                          PassInstrumentationCallbacks &Names) {
  std::string Text;
  raw_string_ostream Stream(Text);
  StringMap<StringRef> Labels;
  Passes.printPipeline(Stream, [&](StringRef Label) {
    StringRef Name = Names.getPassNameForClassName(Label);
    Labels[Name] = Label;
    return Name.empty() ? Label : Name;
  });

  v1::RunResult Result;
  for (const PipelineElement &Element :
       withParameters(elements(Text), flags().Pipeline)) {
    v1::ListedPass &Listed = *Result.add_passes();
    Listed.set_stage(v1::TOOL_OPT);
    Listed.set_pass(toUtf8(Element.Text));
    Listed.set_depth(Element.Depth);
    Listed.set_is_adaptor(Element.IsAdaptor);
    if (!Element.IsAdaptor)
      Listed.set_pass_label(toUtf8(Labels.lookup(Element.name())));
  }
  return Result;
}

namespace {

/// The objects that a pipeline needs, declared in a safe order of construction.
struct OptimizerState {
  explicit OptimizerState(Input &In)
      : Standard(*In.Context, /*DebugLogging=*/false),
        Builder(In.Target.get(), tuning(findDefaultPipeline(In)),
                profileOptions(), &Callbacks) {}

  Error registerAnalyses(Input &In) {
    AAManager Aliases;
    if (Error Failed = Builder.parseAAPipeline(Aliases, flags().AliasAnalyses))
      return reject(v1::REASON_BAD_PIPELINE,
                    {{"detail", toString(std::move(Failed))}});
    Expected<TargetLibraryInfoImpl> Library = libraryInfo(In);
    if (!Library)
      return Library.takeError();
    Functions.registerPass([&] { return std::move(Aliases); });
    Functions.registerPass([&] { return TargetLibraryAnalysis(*Library); });
    Triple ModuleTriple(In.Module->getTargetTriple());
    compat::addRuntimeLibrary(Modules, ModuleTriple,
                              In.Target ? In.Target->Options : TargetOptions());

    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(CallGraphs);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
    return Error::success();
  }

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Standard;
  DebugifyEachInstrumentation DebugifyEach;
  DebugifyStatsMap DebugifyStats;
  PassBuilder Builder;
  ModulePassManager Passes;
};

} // namespace

static Error build(OptimizerState &Opt, Input &In) {
  const Flags &Cli = flags();
  if (In.Target)
    In.Target->setPGOOption(profileOptions());
  // clang adds a plugin's passes before its own, and opt adds them after.
  if (Cli.ReplaysClang)
    registerPlugins(Opt.Builder);
  addExtensions(Opt.Builder, In.Target.get());
  if (!Cli.ReplaysClang)
    registerPlugins(Opt.Builder);
  if (Error Failed = Opt.registerAnalyses(In))
    return Failed;

  if (Cli.Debugify)
    Opt.Passes.addPass(NewPMDebugifyPass());
  if (std::optional<DefaultPipeline> Default = findDefaultPipeline(In)) {
    Opt.Passes.addPass(buildDefaultPipeline(Opt.Builder, *Default, In));
  } else if (!Cli.Pipeline.empty()) {
    if (Error Failed = Opt.Builder.parsePassPipeline(Opt.Passes, Cli.Pipeline))
      return explainPipelineError(std::move(Failed));
  }
  learnPluginPassNames(Opt.Builder, Cli.Pipeline);
  return Error::success();
}

Expected<std::string> runOptimizer(Input &In, PassTracker &Tracker,
                                   OptOutput Form) {
  PhaseScope Building(Phase::BuildingPipeline);
  // It lives until the process ends, as freeing analyses is slow.
  static OptimizerState &Opt = *new OptimizerState(In);
  if (Error Failed = build(Opt, In))
    return Failed;

  Module &M = *In.Module;
  OptimizerEvents Observer(Tracker, Opt.Callbacks);
  if (Tracker.spec().inquiry().list_passes()) {
    Tracker.report(list(Opt.Passes, Opt.Callbacks));
  } else {
    Tracker.beginStage(v1::TOOL_OPT, M);
    Opt.Standard.registerCallbacks(Opt.Callbacks, &Opt.Modules);
    // A debugify pass in the pipeline must not add debug info to the run that
    // has none.
    if (Tracker.spec().variant().twin() == v1::TWIN_PLAIN)
      Opt.Callbacks.registerShouldRunOptionalPassCallback(
          [](StringRef Label, const Any &) {
            return Label != NewPMDebugifyPass::name();
          });
    if (flags().DebugifyEach) {
      Opt.DebugifyEach.setDIStatsMap(Opt.DebugifyStats);
      Opt.DebugifyEach.setDebugifyMode(DebugifyMode::SyntheticDebugInfo);
      Opt.DebugifyEach.registerCallbacks(Opt.Callbacks, Opt.Modules);
    }
    PhaseScope Running(Phase::InPass);
    Opt.Passes.run(M, Opt.Modules);
    Tracker.endStage();
  }

  Observer.stop();
  PhaseScope Writing(Phase::Internal);
  // The stock tools write nothing for a module that ends up broken.
  if (Form != OptOutput::None && Tracker.isBroken() && verifyModule(M))
    Tracker.finish();
  std::string Output;
  raw_string_ostream Stream(Output);
  ModulePassManager Writer;
  addWriter(Writer, Form, Stream);
  Writer.run(M, Opt.Modules);
  return Output;
}

} // namespace passblame
