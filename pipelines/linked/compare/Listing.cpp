#include "pipelines/linked/compare/Listing.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/compare/Fingerprint.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/CodeGen/MachineConstantPool.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;

namespace passblame {
namespace {

/// Collects the text and the details of one listing.
struct Printer {
  Printer(const Module &M, Debug Info)
      : Slots(&M, /*ShouldInitializeAllMetadata=*/false), M(M), Info(Info) {}

  template <typename Object> void noteMetadata(const Object &Owner) {
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    Owner.getAllMetadata(Attached);
    for (const MDNode *Node : make_second_range(Attached))
      Nodes.insert(Node);
  }

  v1::Listing finish() {
    // The set grows during the loop. Debug info operands are not followed,
    // because they lead to the whole program.
    for (size_t I = 0; I < Nodes.size(); ++I) {
      if (Info == Debug::Hidden && isDebugOnly(Nodes[I]))
        continue;
      Nodes[I]->print(Details, Slots, &M);
      Details << '\n';
      for (const MDOperand &Operand : Nodes[I]->operands())
        if (const auto *Inner = dyn_cast_or_null<MDTuple>(Operand);
            Inner && !isDebugOnly(Inner))
          Nodes.insert(Inner);
    }
    v1::Listing Result;
    Result.set_text(
        toUtf8(Info == Debug::Hidden ? withoutDebug() : TextBuffer));
    Result.set_details(toUtf8(DetailBuffer));
    return Result;
  }

  /// A loop's node may hold nothing but locations.
  StringSet<> debugOnlyLoops() {
    StringSet<> Names;
    for (const MDNode *Node : Nodes)
      if (isa<MDTuple>(Node) && isDebugOnly(Node)) {
        std::string Name;
        raw_string_ostream Stream(Name);
        Node->printAsOperand(Stream, Slots, &M);
        Names.insert(Name);
      }
    return Names;
  }

  std::string withoutDebug() {
    const StringSet<> Loops = debugOnlyLoops();
    std::string Kept;
    for (StringRef Line : split(TextBuffer, '\n')) {
      if (Line.ltrim().starts_with("#dbg_") || Line.contains("@llvm.dbg."))
        continue;
      std::string Rest = Line.str();
      constexpr StringRef LoopMark = ", !llvm.loop ";
      if (StringRef Loop = Line.split(LoopMark).second.split(',').first;
          Loops.contains(Loop))
        Rest.erase(Line.find(LoopMark), LoopMark.size() + Loop.size());
      for (StringRef Mark : {" !dbg !", " !DIAssignID !", " !heapallocsite !",
                             " debug-instr-number "})
        if (size_t Begin = Rest.find(Mark); Begin != std::string::npos) {
          size_t End =
              Rest.find_first_not_of("0123456789", Begin + Mark.size());
          if (Begin > 0 && Rest[Begin - 1] == ',')
            --Begin;
          Rest.erase(Begin, End - Begin);
        }
      Kept += Rest + '\n';
    }
    return Kept;
  }

  std::string TextBuffer, DetailBuffer;
  raw_string_ostream Text{TextBuffer}, Details{DetailBuffer};
  ModuleSlotTracker Slots;
  SetVector<const MDNode *> Nodes;
  const Module &M;
  Debug Info;
};

} // namespace

v1::Listing list(const Function &F, Debug Info) {
  Printer Out(*F.getParent(), Info);
  static_cast<const Value &>(F).print(Out.Text, Out.Slots);
  Out.Details << "attributes " << F.getAttributes().getFnAttrs().getAsString()
              << '\n';
  Out.noteMetadata(F);
  for (const Instruction &I : instructions(F)) {
    Out.noteMetadata(I);
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (AttributeSet Own = Call->getAttributes().getFnAttrs();
          Own.hasAttributes())
        Out.Details << "call attributes " << Own.getAsString() << '\n';
  }
  return Out.finish();
}

v1::Listing listGlobals(const Module &M, Debug Info) {
  Printer Out(M, Info);
  for (const GlobalValue &G : M.global_values()) {
    if (isa<Function>(G) && !G.isDeclaration())
      Out.Text << "define @" << G.getName();
    else
      G.print(Out.Text, Out.Slots);
    Out.Text << '\n';
    if (const auto *Variable = dyn_cast<GlobalVariable>(&G))
      Out.noteMetadata(*Variable);
  }
  for (const NamedMDNode &Named : M.named_metadata())
    if (Info == Debug::Shown || !isDebugOnly(Named))
      Out.Nodes.insert(Named.op_begin(), Named.op_end());
  Out.Text << M.getModuleInlineAsm();
  return Out.finish();
}

v1::Listing list(const MachineFunction &MF, Debug Info) {
  Printer Out(*MF.getFunction().getParent(), Info);
  Out.Slots.incorporateFunction(MF.getFunction());
  MachineFunctionProperties Properties = MF.getProperties();
  Properties.reset(MachineFunctionProperties::Property::TracksDebugUserValues);
  Out.Text << "# ";
  Properties.print(Out.Text);
  Out.Text << '\n';

  const TargetSubtargetInfo &Target = MF.getSubtarget();
  for (const MachineBasicBlock &Block : MF) {
    Block.printName(Out.Text, MachineBasicBlock::PrintNameAttributes,
                    &Out.Slots);
    Out.Text << ':';
    ListSeparator Comma;
    for (const MachineBasicBlock *Successor : Block.successors())
      Out.Text << (Successor == *Block.succ_begin() ? " ; successors: " : "")
               << Comma << printMBBReference(*Successor);
    Out.Text << '\n';
    for (const auto &LiveIn : Block.liveins_dbg())
      Out.Details << printMBBReference(Block) << " live-in "
                  << printReg(LiveIn.PhysReg, Target.getRegisterInfo()) << '\n';

    for (const MachineInstr &MI : Block.instrs()) {
      if (Info == Debug::Hidden && (MI.isDebugInstr() || MI.isCFIInstruction()))
        continue;
      Out.Text << (MI.isInsideBundle() ? "    " : "  ");
      MI.print(Out.Text, Out.Slots, /*IsStandalone=*/false, /*SkipOpers=*/false,
               /*SkipDebugLoc=*/true, /*AddNewLine=*/false,
               Target.getInstrInfo());
      Out.Text << '\n';
    }
  }
  MF.getFrameInfo().print(MF, Out.Details);
  MF.getConstantPool()->print(Out.Details);
  return Out.finish();
}

} // namespace passblame
