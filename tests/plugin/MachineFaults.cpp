// Machine passes that go wrong on purpose. -machine-fault=KIND strikes once, in
// -machine-fault-in=FUNCTION, right after -machine-fault-after=PASS.

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Module.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"

#include <csignal>

using namespace llvm;

static cl::opt<std::string> Kind("machine-fault");
static cl::opt<std::string> Victim("machine-fault-in");
static cl::opt<std::string> After("machine-fault-after");
static cl::opt<bool> InModulePass("machine-fault-in-module-pass");

static void addStrayOperand(MachineFunction &MF) {
  for (MachineInstr &MI : MF.front())
    if (!MI.isVariadic() && !MI.isMetaInstruction())
      return MI.addOperand(MachineOperand::CreateImm(7));
}

static void breakInterval(MachineFunction &MF, LiveIntervals &Live) {
  for (MachineInstr &MI : MF.front())
    for (MachineOperand &Use : MI.all_uses())
      if (!MI.isDebugInstr() && Use.getReg().isVirtual())
        return Live.getInterval(Use.getReg()).segments.clear();
}

/// Changes the constant that each function of the test modules stores.
static void changeCode(MachineFunction &MF) {
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      for (MachineOperand &Operand : MI.operands())
        if (!MI.isDebugInstr() && Operand.isImm() && Operand.getImm() > 1000)
          return Operand.setImm(Operand.getImm() + 1);
}

static bool strike(MachineFunction &MF, Pass &Analyses) {
  static bool HasStruck;
  if (MF.getName() != Victim || std::exchange(HasStruck, true))
    return false;
  if (Kind == "stray-operand")
    addStrayOperand(MF);
  else if (Kind == "live-interval")
    breakInterval(
        MF,
        Analyses.getAnalysisIfAvailable<LiveIntervalsWrapperPass>()->getLIS());
  else if (Kind == "miscompile" ||
           (Kind == "debug-only" && MF.getFunction().getSubprogram()))
    changeCode(MF);
  else if (Kind == "drop-location")
    MF.back().back().setDebugLoc({});
  else if (Kind == "crash" || (Kind == "crash-in-comments" &&
                               MF.getTarget().Options.MCOptions.AsmVerbose))
    raise(SIGSEGV);
  for (volatile unsigned Spins = 0; Kind == "hang";)
    Spins = Spins + 1;
  return false;
}

namespace {

struct FunctionFault final : MachineFunctionPass {
  static inline char ID;
  FunctionFault() : MachineFunctionPass(ID) {}

protected:
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addUsedIfAvailable<LiveIntervalsWrapperPass>();
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    return !skipFunction(MF.getFunction()) && strike(MF, *this);
  }
};

struct ModuleFault final : ModulePass {
  static inline char ID;
  ModuleFault() : ModulePass(ID) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<MachineModuleInfoWrapperPass>();
    Usage.setPreservesAll();
  }
  bool runOnModule(Module &M) override {
    auto &Machine = getAnalysis<MachineModuleInfoWrapperPass>().getMMI();
    return strike(*Machine.getMachineFunction(*M.getFunction(Victim)), *this);
  }
};

} // namespace

static RegisterPass<FunctionFault> OnFunctions("fault-machine-function",
                                               "Machine Function Fault");
static RegisterPass<ModuleFault> OnModules("fault-machine-module",
                                           "Machine Module Fault");

static RegisterTargetPassConfigCallback Insert([](TargetMachine &,
                                                  PassManagerBase &,
                                                  TargetPassConfig *Config) {
  if (!After.empty())
    Config->insertPass(Pass::lookupPassInfo(After)->getTypeInfo(),
                       InModulePass ? &ModuleFault::ID : &FunctionFault::ID);
});
