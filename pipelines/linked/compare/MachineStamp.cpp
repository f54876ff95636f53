#include "pipelines/linked/Compat.h"
#include "pipelines/linked/compare/Digest.h"
#include "pipelines/linked/compare/Stamp.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveVariables.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace passblame {

/// One buffer serves all stamps, as they are taken after every pass.
static Digest Out;

static auto virtualRegisters(const MachineFunction &MF) {
  return map_range(seq(MF.getRegInfo().getNumVirtRegs()), [](unsigned Index) {
    return Register::index2VirtReg(Index);
  });
}

static void addBlock(const MachineBasicBlock &Block) {
  Out.pointer(&Block);
  Out.words(Block.getNumber(), Log2(Block.getAlignment()),
            Block.getCallFrameSize(), Block.succ_size(),
            Block.isEHPad() | Block.isMachineBlockAddressTaken() << 1 |
                Block.isInlineAsmBrIndirectTarget() << 2);
  Out.pointer(Block.getAddressTakenIRBlock());
  for (const MachineBasicBlock *Successor : Block.successors())
    Out.pointer(Successor);
  for (const MachineBasicBlock *Predecessor : Block.predecessors())
    Out.pointer(Predecessor);
  for (const auto &LiveIn : Block.liveins_dbg())
    Out.words(unsigned{LiveIn.PhysReg}, LiveIn.LaneMask.getAsInteger());

  // The raw bytes of these objects cover every flag in every version of LLVM.
  for (const MachineInstr &MI : Block.instrs()) {
    Out.raw(MI);
    for (const MachineOperand &Operand : MI.operands())
      Out.raw(Operand);
    for (const MachineMemOperand *Access : MI.memoperands())
      Out.raw(*Access);
  }
}

static void addRegisters(const MachineFunction &MF) {
  const MachineRegisterInfo &Registers = MF.getRegInfo();
  for (Register Virtual : virtualRegisters(MF)) {
    Out.pointer(Registers.getRegClassOrRegBank(Virtual).getOpaqueValue());
    Out.words(Registers.getType(Virtual).getUniqueRAWLLTData());
  }
  for (auto [Physical, Virtual] : Registers.liveins())
    Out.words(Physical.id(), Virtual.id());
  if (Registers.reservedRegsFrozen())
    for (auto Word : Registers.getReservedRegs().getData())
      Out.words(Word);
  if (Registers.isUpdatedCSRsInitialized())
    for (const MCPhysReg *Saved = Registers.getCalleeSavedRegs(); *Saved;
         ++Saved)
      Out.words(*Saved);
}

static void addFrame(const MachineFrameInfo &Frame) {
  Out.words(Frame.adjustsStack(), Frame.isMaxCallFrameSizeComputed(),
            Frame.getMaxCallFrameSize(), Frame.isCalleeSavedInfoValid(),
            Frame.getStackProtectorIndex());
  for (const CalleeSavedInfo &Saved : Frame.getCalleeSavedInfo())
    Out.words(unsigned{Saved.getReg()}, Saved.isRestored());
  for (int I = Frame.getObjectIndexBegin(); I < Frame.getObjectIndexEnd(); ++I)
    Out.words(Frame.getObjectSize(I),
              Frame.isDeadObjectIndex(I) ? 0 : Frame.getObjectOffset(I));
}

static void addRange(const LiveRange &Range) {
  Out.words(Range.size());
  for (const LiveRange::Segment &Segment : Range)
    Out.raw(Segment);
  for (const VNInfo *Value : Range.vnis()) {
    Out.words(Value->id);
    Out.raw(Value->def);
  }
}

static void addIntervals(const MachineFunction &MF, const LiveIntervals &All) {
  for (Register Virtual : virtualRegisters(MF)) {
    if (!All.hasInterval(Virtual))
      continue;
    const LiveInterval &Interval = All.getInterval(Virtual);
    Out.words(Virtual.id());
    addRange(Interval);
    for (const LiveInterval::SubRange &Lanes : Interval.subranges()) {
      Out.words(Lanes.LaneMask.getAsInteger());
      addRange(Lanes);
    }
  }
  for (unsigned Unit :
       seq(MF.getSubtarget().getRegisterInfo()->getNumRegUnits()))
    if (const LiveRange *Range =
            All.getCachedRegUnit(static_cast<MCRegUnit>(Unit))) {
      Out.words(Unit);
      addRange(*Range);
    }
}

static void addIndexes(const MachineFunction &MF, const SlotIndexes &Indexes) {
  for (const MachineBasicBlock &Block : MF) {
    Out.raw(Indexes.getMBBStartIdx(&Block));
    for (const MachineInstr &MI : Block.instrs())
      if (Indexes.hasIndex(MI))
        Out.raw(Indexes.getInstructionIndex(MI, /*IgnoreBundle=*/true));
  }
}

static void addVariables(const MachineFunction &MF, LiveVariables &All) {
  for (Register Virtual : virtualRegisters(MF)) {
    const auto &Variable = All.getVarInfo(Virtual);
    Out.words(Virtual.id());
    for (const MachineInstr *Kill : Variable.Kills)
      Out.pointer(Kill);
    for (unsigned Block : Variable.AliveBlocks)
      Out.words(Block);
  }
}

LivenessStamps stampLiveness(const MachineFunction &MF, Pass &Analyses) {
  LivenessStamps Stamps{};
  auto &[Indexes, Ranges, Slots] = Stamps;
  if (auto *Found = Analyses.getAnalysisIfAvailable<SlotIndexesWrapperPass>()) {
    addIndexes(MF, Found->getSI());
    Indexes = Out.take();
  }
  // The verifier reads live variables only when it has no intervals.
  if (auto *Live =
          Analyses.getAnalysisIfAvailable<LiveIntervalsWrapperPass>()) {
    addIntervals(MF, Live->getLIS());
    Ranges = Out.take();
  } else if (auto *Found =
                 Analyses.getAnalysisIfAvailable<LiveVariablesWrapperPass>()) {
    addVariables(MF, Found->getLV());
    Ranges = Out.take();
  }
  if (auto *Found = Analyses.getAnalysisIfAvailable<compat::LiveStacksPass>()) {
    for (const auto &[Slot, Interval] : compat::liveStacks(*Found)) {
      Out.words(Slot);
      addRange(Interval);
    }
    Slots = Out.take();
  }
  return Stamps;
}

uint64_t stamp(const MachineFunction &MF) {
  Out.raw(MF.getProperties());
  for (const MachineBasicBlock &Block : MF)
    addBlock(Block);
  addRegisters(MF);
  addFrame(MF.getFrameInfo());
  if (const MachineJumpTableInfo *Tables = MF.getJumpTableInfo())
    for (const MachineJumpTableEntry &Table : Tables->getJumpTables())
      for (const MachineBasicBlock *Target : Table.MBBs)
        Out.pointer(Target);
  return Out.take();
}

} // namespace passblame
