#include "pipelines/linked/compare/Digest.h"
#include "pipelines/linked/compare/Fingerprint.h"

#include "llvm/CodeGen/MachineConstantPool.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/MC/MCSymbol.h"

using namespace llvm;

namespace passblame {
namespace {

class MachineFingerprinter {
public:
  explicit MachineFingerprinter(const MachineFunction &MF) : MF(MF) {}

  uint64_t run() {
    MachineFunctionProperties Properties = MF.getProperties();
    Out.raw(Properties.reset(
        MachineFunctionProperties::Property::TracksDebugUserValues));
    for (const MachineBasicBlock &Block : MF)
      Blocks.try_emplace(&Block, Blocks.size());
    for (const MachineBasicBlock &Block : MF) {
      Out.words(Log2(Block.getAlignment()), Block.isEHPad());
      for (const MachineBasicBlock *Successor : Block.successors())
        Out.words(Blocks.lookup(Successor));
      for (const MachineInstr &MI : Block.instrs())
        if (!MI.isDebugInstr() && !MI.isCFIInstruction())
          instruction(MI);
    }
    return Out.take();
  }

private:
  void instruction(const MachineInstr &MI) {
    Out.words(MI.getOpcode(), MI.getNumOperands(), MI.isInsideBundle());
    for (const MachineOperand &Operand : MI.operands()) {
      Out.words(Operand.getType(), Operand.getTargetFlags());
      operand(Operand);
    }
  }

  void registerOperand(const MachineOperand &Operand) {
    Register Reg = Operand.getReg();
    Out.words(Operand.getSubReg(), Operand.isDef(), Operand.isImplicit(),
              Operand.isUndef(), Operand.isEarlyClobber(), Operand.isTied());
    const MachineRegisterInfo &Registers = MF.getRegInfo();
    // WebAssembly keeps virtual registers to the end, and numbers its own.
    if (!Reg.isVirtual() || Reg.virtRegIndex() >= Registers.getNumVirtRegs())
      return Out.words(Reg.id());
    const TargetRegisterClass *Class = Registers.getRegClassOrNull(Reg);
    const RegisterBank *Bank = Registers.getRegBankOrNull(Reg);
    Out.words(Virtuals.try_emplace(Reg, Virtuals.size()).first->second,
              Class ? Class->getID() : ~0U, Bank ? Bank->getID() : ~0U,
              Registers.getType(Reg).getUniqueRAWLLTData());
  }

  void frameObject(int Index) {
    const MachineFrameInfo &Frame = MF.getFrameInfo();
    Out.words(Slots.try_emplace(Index, Slots.size()).first->second);
    if (Index >= Frame.getObjectIndexBegin() &&
        Index < Frame.getObjectIndexEnd())
      Out.words(Frame.getObjectSize(Index), Log2(Frame.getObjectAlign(Index)));
  }

  void poolEntry(unsigned Index) {
    // After constant islands are placed, the index may not refer to a pool
    // entry.
    const auto &Pool = MF.getConstantPool()->getConstants();
    Out.words(Index);
    if (Index < Pool.size() && !Pool[Index].isMachineConstantPoolEntry())
      Out.words(fingerprintConstant(*Pool[Index].Val.ConstVal));
  }

  void mask(const uint32_t *Bits) {
    unsigned Registers = MF.getSubtarget().getRegisterInfo()->getNumRegs();
    for (uint32_t Word :
         ArrayRef(Bits, MachineOperand::getRegMaskSize(Registers)))
      Out.words(Word);
  }

  void operand(const MachineOperand &Operand) {
    if (Operand.isGlobal() || Operand.isSymbol() || Operand.isCPI() ||
        Operand.isTargetIndex() || Operand.isBlockAddress())
      Out.words(Operand.getOffset());

    switch (Operand.getType()) {
    case MachineOperand::MO_Register:
      return registerOperand(Operand);
    case MachineOperand::MO_Immediate:
      return Out.words(Operand.getImm());
    case MachineOperand::MO_CImmediate:
      return Out.words(fingerprintConstant(*Operand.getCImm()));
    case MachineOperand::MO_FPImmediate:
      return Out.words(fingerprintConstant(*Operand.getFPImm()));
    case MachineOperand::MO_GlobalAddress:
      return Out.words(fingerprintConstant(*Operand.getGlobal()));
    case MachineOperand::MO_BlockAddress:
      return Out.words(fingerprintConstant(*Operand.getBlockAddress()));
    case MachineOperand::MO_MachineBasicBlock:
      return Out.words(Blocks.lookup(Operand.getMBB()));
    case MachineOperand::MO_FrameIndex:
      return frameObject(Operand.getIndex());
    case MachineOperand::MO_ConstantPoolIndex:
      return poolEntry(Operand.getIndex());
    case MachineOperand::MO_TargetIndex:
      return Out.words(Operand.getIndex());
    case MachineOperand::MO_JumpTableIndex:
      for (const MachineBasicBlock *Target :
           MF.getJumpTableInfo()->getJumpTables()[Operand.getIndex()].MBBs)
        Out.words(Blocks.lookup(Target));
      return;
    case MachineOperand::MO_ExternalSymbol:
      return Out.text(Operand.getSymbolName());
    case MachineOperand::MO_MCSymbol:
      if (const MCSymbol *Symbol = Operand.getMCSymbol(); Symbol->isTemporary())
        return Out.words(
            Labels.try_emplace(Symbol, Labels.size()).first->second);
      return Out.text(Operand.getMCSymbol()->getName());
    case MachineOperand::MO_RegisterMask:
      return mask(Operand.getRegMask());
    case MachineOperand::MO_RegisterLiveOut:
      return mask(Operand.getRegLiveOut());
    case MachineOperand::MO_IntrinsicID:
      return Out.words(Operand.getIntrinsicID());
    case MachineOperand::MO_Predicate:
      return Out.words(Operand.getPredicate());
    case MachineOperand::MO_ShuffleMask:
      for (int Lane : Operand.getShuffleMask())
        Out.words(Lane);
      return;
    default:
      return;
    }
  }

  const MachineFunction &MF;
  Digest Out;
  // Each map numbers its keys in the order of their first use.
  DenseMap<const MachineBasicBlock *, unsigned> Blocks;
  DenseMap<Register, unsigned> Virtuals;
  DenseMap<int, unsigned> Slots;
  DenseMap<const MCSymbol *, unsigned> Labels;
};

} // namespace

uint64_t fingerprint(const MachineFunction &MF) {
  return MachineFingerprinter(MF).run();
}

} // namespace passblame
