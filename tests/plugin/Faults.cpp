// Passes that go wrong on purpose: fault-module, fault-cgscc, fault-function
// and fault-loop, each as <KIND;FUNCTION;TURN>. One strikes on its TURN-th
// execution that covers FUNCTION.

#include "pipelines/linked/Compat.h"

#include "llvm/Analysis/MemorySSA.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <bit>
#include <csignal>
#include <ctime>
#include <unistd.h>

// The tests want an assertion to fire, whatever LLVM was built with.
#undef NDEBUG
#include <cassert>

using namespace llvm;

static cl::opt<bool>
    OnlyAnnounce("fault-only-announce",
                 cl::desc("Exit in the place of striking, and say so"));

/// Every function of the test modules has one, and no pass removes it.
static StoreInst &volatileStore(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I); Store && Store->isVolatile())
      return *Store;
  report_fatal_error("no volatile store in " + F.getName());
}

static void breakIR(Function &F) {
  Value *One = ConstantInt::get(Type::getInt32Ty(F.getContext()), 1);
  BasicBlock::iterator Store = volatileStore(F).getIterator();
  Instruction *Late = BinaryOperator::CreateAdd(One, One, "late", Store);
  BinaryOperator::CreateAdd(Late, One, "early", Late->getIterator());
}

static void repairIR(Function &F) {
  for (StringRef Name : {"early", "late"})
    cast<Instruction>(F.getValueSymbolTable()->lookup(Name))->eraseFromParent();
}

/// Points the entry block's second edge at the block named \p Target.
static void redirect(Function &F, StringRef Target) {
  F.front().getTerminator()->setSuccessor(
      1, cast<BasicBlock>(F.getValueSymbolTable()->lookup(Target)));
}

static void changeCode(Function &F, int Step) {
  StoreInst &Store = volatileStore(F);
  const APInt &Old = cast<ConstantInt>(Store.getValueOperand())->getValue();
  Store.setOperand(0, ConstantInt::get(F.getContext(), Old + Step));
}

static void misplaceToken(Function &F) {
  IRBuilder<>(volatileStore(F).getNextNode())
      .CreateIntrinsic(Type::getTokenTy(F.getContext()),
                       Intrinsic::experimental_convergence_entry, {});
}

/// Leaves the tag where it is, and spoils the type that it refers to.
static void editTypeInPlace(Function &F) {
  MDNode *Tag = volatileStore(F).getMetadata(LLVMContext::MD_tbaa);
  cast<MDNode>(Tag->getOperand(1))->replaceOperandWith(1, nullptr);
}

/// Keeps the tag's format, and points it at no field.
static void shiftTag(StoreInst &Store) {
  SmallVector<Metadata *> Parts(
      Store.getMetadata(LLVMContext::MD_tbaa)->operands());
  Parts[2] = ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt64Ty(Store.getContext()), 1));
  Store.setMetadata(LLVMContext::MD_tbaa,
                    MDNode::get(Store.getContext(), Parts));
}

/// Pairs two loads if they are close, as a vectoriser would, and mistakes the
/// debug records between them for distance.
static void pairLoads(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Next = dyn_cast_or_null<LoadInst>(I.getNextNode());
        Next && isa<LoadInst>(I) && Next->getDbgRecordRange().empty())
      cast<LoadInst>(I).setAlignment(Align(16));
}

/// Uses up CPU time, whatever else the machine is doing.
static void work(double Seconds) {
  for (std::clock_t Start = std::clock();
       static_cast<double>(std::clock() - Start) < Seconds * CLOCKS_PER_SEC;)
    ;
}

static int recurse(volatile int *Depth) {
  volatile int Deeper = *Depth + 1;
  return Deeper < 0 ? 0 : recurse(&Deeper) + Deeper;
}

static void die(StringRef Kind) {
  static volatile uintptr_t Sink;
  static bool IsArmed;
  IsArmed |= Kind == "arm";
  if (Kind == "crash" || (Kind == "crash-if-armed" && IsArmed))
    *std::bit_cast<volatile int *>(uintptr_t{Sink}) = 1;
  if (volatile int Depth = 0; Kind == "stack-overflow")
    Sink = recurse(&Depth);
  while (Kind == "hang")
    Sink = Sink + 1;
  while (Kind == "sleep")
    sleep(1);
  while (Kind == "out-of-memory")
    Sink = std::bit_cast<uintptr_t>(::operator new(size_t{1} << 24));
  assert(Kind != "assertion" && "the injected assertion");
  if (Kind == "fatal-error")
    report_fatal_error("the injected fatal error");
  if (Kind == "exit")
    exit(0);
  if (Kind == "signal-parent")
    kill(getppid(), SIGKILL);
}

static void strike(StringRef Kind, Function &F) {
  Module &M = *F.getParent();
  LLVMContext &Context = F.getContext();
  if (is_contained({"broken-ir", "claim-preserved", "delete-loop"}, Kind) ||
      (Kind == "debug-only-broken" && F.getSubprogram()))
    breakIR(F);
  else if (Kind == "repair")
    repairIR(F);
  else if (Kind.consume_front("jump-to-"))
    redirect(F, Kind);
  else if (Kind == "other-function")
    breakIR(*M.getFunction("bystander"));
  else if (Kind == "global")
    M.getNamedGlobal("sink")->setLinkage(GlobalValue::AppendingLinkage);
  else if (Kind == "tbaa")
    volatileStore(F).setMetadata(
        LLVMContext::MD_tbaa, MDNode::get(Context, MDString::get(Context, "")));
  else if (Kind == "tbaa-offset")
    shiftTag(volatileStore(F));
  else if (Kind == "drop-tags")
    volatileStore(F).dropUnknownNonDebugMetadata();
  else if (Kind == "drop-location")
    volatileStore(F).setDebugLoc({});
  else if (Kind == "drop-all-locations")
    for_each(instructions(F), [](Instruction &I) { I.setDebugLoc({}); });
  else if (Kind == "drop-variables")
    for_each(instructions(F), [](Instruction &I) { I.dropDbgRecords(); });
  else if (Kind == "metadata-in-place")
    editTypeInPlace(F);
  else if (Kind == "convergence")
    misplaceToken(F);
  else if (Kind == "miscompile" || (Kind == "debug-only" && F.getSubprogram()))
    changeCode(F, 1);
  else if (Kind == "debug-only-hang" && F.getSubprogram())
    die("hang");
  else if (Kind == "debug-only-undo" && F.getSubprogram())
    changeCode(F, -1);
  else if (Kind == "miscompile-other" ||
           (Kind == "debug-only-other" && F.getSubprogram()))
    changeCode(*M.getFunction("bystander"), 1);
  else if (Kind == "debug-only-reorder" && F.getSubprogram())
    F.getArg(0)->reverseUseList();
  else if (Kind == "wrong-flag")
    F.front().front().setHasNoSignedWrap();
  else if (Kind == "by-use-order")
    cast<StoreInst>(*F.getArg(0)->user_begin())->setVolatile(true);
  else if (Kind == "slow")
    work(0.2);
  else if (Kind == "slow-by-size")
    work(0.0005 * F.getInstructionCount());
  else if (Kind == "count-records")
    pairLoads(F);
  else if (Kind == "by-address")
    changeCode(
        F, static_cast<int>(std::bit_cast<uintptr_t>(&volatileStore(F)) >> 4 &
                            0xffffff) +
               (F.getSubprogram() ? 1 : 0));
  else
    die(Kind);
}

namespace {

struct Fault {
  explicit Fault(StringRef Parameters) {
    SmallVector<StringRef, 3> Parts;
    Parameters.split(Parts, ';');
    Parts.resize(3);
    Kind = Parts[0];
    Victim = Parts[1];
    Parts[2].getAsInteger(10, Turn);
  }

  bool isDue(const Function &F) {
    if (F.getName() != Victim || F.isDeclaration() || --Turn != 0)
      return false;
    if (OnlyAnnounce) {
      errs() << "the fault strikes\n";
      _exit(0);
    }
    return true;
  }

  PreservedAnalyses visit(Function &F) {
    if (!isDue(F))
      return PreservedAnalyses::all();
    strike(Kind, F);
    // Of the others, none changes what an analysis looks at.
    return Kind == "broken-ir" ? PreservedAnalyses::none()
                               : PreservedAnalyses::all();
  }

  std::string Kind, Victim;
  int Turn = 1;
};

} // namespace

// These are outside the namespace, which would be a part of their labels.
struct FaultModulePass : PassInfoMixin<FaultModulePass> {
  Fault Plan;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    Function *F = M.getFunction(Plan.Victim);
    return F ? Plan.visit(*F) : PreservedAnalyses::all();
  }
};

struct FaultCGSCCPass : PassInfoMixin<FaultCGSCCPass> {
  Fault Plan;
  PreservedAnalyses run(LazyCallGraph::SCC &Cycle, CGSCCAnalysisManager &,
                        LazyCallGraph &, CGSCCUpdateResult &) {
    for (LazyCallGraph::Node &Member : Cycle)
      if (Member.getFunction().getName() == Plan.Victim)
        return Plan.visit(Member.getFunction());
    return PreservedAnalyses::all();
  }
};

struct FaultFunctionPass : PassInfoMixin<FaultFunctionPass> {
  Fault Plan;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    return Plan.visit(F);
  }
};

struct FaultLoopPass : PassInfoMixin<FaultLoopPass> {
  Fault Plan;
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &Analyses,
                        LPMUpdater &Updater) {
    Function &F = *L.getHeader()->getParent();
    if (!Plan.isDue(F))
      return PreservedAnalyses::all();
    if (Plan.Kind == "delete-loop") {
      std::string Name = L.getName().str();
      deleteDeadLoop(&L, &Analyses.DT, &Analyses.SE, &Analyses.LI,
                     Analyses.MSSA);
      Updater.markLoopAsDeleted(L, Name);
    }
    strike(Plan.Kind, F);
    PreservedAnalyses Preserved = getLoopPassPreservedAnalyses();
    Preserved.preserve<MemorySSAAnalysis>();
    return Preserved;
  }
};

/// Runs a pass of its own, then strikes.
struct FaultWrapperPass : PassInfoMixin<FaultWrapperPass> {
  Fault Plan;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    FunctionPassManager Inner;
    Inner.addPass(FaultFunctionPass{{}, Fault("")});
    Inner.run(F, Analyses);
    return Plan.visit(F);
  }
};

template <typename Pass, typename Manager>
static void offer(PassBuilder &Builder, StringRef Name) {
  Builder.registerPipelineParsingCallback(
      [Name](StringRef Text, Manager &Passes,
             ArrayRef<PassBuilder::PipelineElement>) {
        if (!Text.consume_front(Name) || !Text.consume_front("<") ||
            !Text.consume_back(">"))
          return false;
        Passes.addPass(Pass{{}, Fault(Text)});
        return true;
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faults", "1", [](PassBuilder &Builder) {
            offer<FaultModulePass, ModulePassManager>(Builder, "fault-module");
            offer<FaultCGSCCPass, CGSCCPassManager>(Builder, "fault-cgscc");
            offer<FaultFunctionPass, FunctionPassManager>(Builder,
                                                          "fault-function");
            offer<FaultWrapperPass, FunctionPassManager>(Builder,
                                                         "fault-wrapper");
            offer<FaultLoopPass, LoopPassManager>(Builder, "fault-loop");
          }};
}
