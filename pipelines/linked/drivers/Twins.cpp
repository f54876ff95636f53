#include "pipelines/linked/drivers/Twins.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Debugify.h"

using namespace llvm;

namespace passblame {
namespace {

/// Temporarily changes a module so that debugify covers all of it. The
/// destructor undoes the changes.
class DebugifyPreparation {
public:
  explicit DebugifyPreparation(Module &M) {
    for (Function &F : M) {
      // Debugify skips a definition that the linker may replace.
      if (!F.isDeclaration() && !F.hasExactDefinition()) {
        Functions.push_back(
            {&F, F.getLinkage(), F.isDSOLocal(), F.getAttributes()});
        F.setLinkage(GlobalValue::ExternalLinkage);
        F.setDSOLocal(true);
        F.setAttributes({});
      }
      // Debugify aborts on a scalable value, and a token has no value to
      // describe. It skips void instructions, so make these void.
      for (Instruction &I : instructions(F))
        if (I.getType()->isScalableTy() || I.getType()->isTokenTy()) {
          Values.emplace_back(&I, I.getType());
          I.mutateType(Type::getVoidTy(M.getContext()));
        }
    }
  }
  DebugifyPreparation(const DebugifyPreparation &) = delete;
  DebugifyPreparation &operator=(const DebugifyPreparation &) = delete;

  ~DebugifyPreparation() {
    for (const Original &Old : Functions) {
      Old.F->setLinkage(Old.Linkage);
      Old.F->setDSOLocal(Old.IsLocal);
      Old.F->setAttributes(Old.Attributes);
    }
    for (auto [I, Old] : Values)
      I->mutateType(Old);
  }

private:
  struct Original {
    Function *F;
    GlobalValue::LinkageTypes Linkage;
    bool IsLocal;
    AttributeList Attributes;
  };
  std::vector<Original> Functions;
  std::vector<std::pair<Instruction *, Type *>> Values;
};

} // namespace

/// Runs \p Pass outside the pipeline, because the assembly printer looks for
/// debug info before the pipeline's first pass runs.
static void runNow(std::unique_ptr<ModulePass> Pass, Module &M,
                   MachineModuleInfoWrapperPass &Machine) {
  auto *Analyses =
      new AnalysisResolver(Machine.getResolver()->getPMDataManager());
  Analyses->addAnalysisImplsPair(&MachineModuleInfoWrapperPass::ID, &Machine);
  Pass->setResolver(Analyses);
  Pass->runOnModule(M);
}

static void strip(Module &M, MachineModuleInfoWrapperPass *Machine) {
  if (!Machine) {
    StripDebugInfo(M);
    return;
  }
  for (Function &F : M)
    if (MachineFunction *MF = Machine->getMMI().getMachineFunction(F))
      MF->getVariableDbgInfo().clear();
  runNow(std::unique_ptr<ModulePass>(
             createStripDebugMachineModulePass(/*OnlyDebugified=*/false)),
         M, *Machine);
}

/// Machine debugify creates debug info that no front end would, and correct
/// passes crash on it. This repairs it.
static void makeRealistic(MachineFunction &MF) {
  // It describes values by register, and in a function that is marked for
  // instruction references those would outlive register allocation.
  MF.setUseDebugInstrRef(false);
  // It also describes flags and the like, which can hold no variable.
  const TargetRegisterInfo &Registers = *MF.getSubtarget().getRegisterInfo();
  auto HoldsNoValue = [&](const MachineOperand &Operand) {
    return Operand.isReg() && Operand.getReg().isPhysical() &&
           !Registers.isInAllocatableClass(Operand.getReg());
  };
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block.instrs())
      if (MI.isDebugValue() && any_of(MI.debug_operands(), HoldsNoValue))
        MI.setDebugValueUndef();
}

bool hasDebugInfo(const Module &M) {
  const NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  return Units && Units->getNumOperands() > 0;
}

void makeTwin(v1::Twin Twin, v1::DebugInfo Source, Module &M,
              MachineModuleInfoWrapperPass *Machine) {
  bool IsDebug = Twin == v1::TWIN_DEBUG;
  if (Twin == v1::TWIN_AS_GIVEN ||
      (IsDebug && Source == v1::DEBUG_INFO_ORIGINAL))
    return;
  if (M.getNamedMetadata("llvm.dbg.cu"))
    strip(M, Machine);
  if (!IsDebug)
    return;

  for (StringRef Leftover : {"llvm.debugify", "llvm.mir.debugify"})
    if (NamedMDNode *Counts = M.getNamedMetadata(Leftover))
      Counts->eraseFromParent();
  DebugifyPreparation Prepared(M);
  if (!Machine) {
    applyDebugifyMetadata(M, M.functions(), "", nullptr);
    return;
  }
  runNow(std::unique_ptr<ModulePass>(createDebugifyMachineModulePass()), M,
         *Machine);
  for (Function &F : M)
    if (MachineFunction *MF = Machine->getMMI().getMachineFunction(F))
      makeRealistic(*MF);
}

} // namespace passblame
