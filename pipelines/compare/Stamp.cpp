#include "pipelines/compare/Stamp.h"

#include "pipelines/compare/Digest.h"
#include "pipelines/compare/Properties.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"

using namespace llvm;

namespace passblame {
namespace {

class Stamper : public Digest {
public:
  void type(const Type *T) { pointer(T); }
  void value(const Value *V) { pointer(V); }
  void attributes(AttributeList List) { pointer(List.getRawPointer()); }

  void attachments(const Instruction &I) {
    pointer(I.getDebugLoc().getAsMDNode());
    if (!I.hasMetadataOtherThanDebugLoc())
      return;
    I.getAllMetadataOtherThanDebugLoc(Attached);
    takeAttached();
  }
  void attachments(const GlobalObject &G) {
    if (!G.hasMetadata())
      return;
    G.getAllMetadata(Attached);
    takeAttached();
  }

  /// A node can be edited in place, which leaves its address as it was.
  void node(const MDNode *Node) {
    pointer(Node);
    for (const MDOperand &Operand : Node->operands())
      pointer(Operand.get());
  }

  void instruction(const Instruction &I) {
    pointer(&I);
    // A new user goes to the front, even one that is in no function.
    pointer(I.use_empty() ? nullptr : &*I.use_begin());
    describe(I, *this);
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (const auto *Callee =
              dyn_cast_or_null<Function>(Call->getCalledOperand()))
        callee(*Callee);
    for (const DbgRecord &Record : I.getDbgRecordRange())
      record(Record);
  }

private:
  void takeAttached() {
    for (auto [Kind, Node] : Attached) {
      words(Kind);
      node(Node);
    }
    Attached.clear();
  }

  /// What a callee is decides whether a call of it is valid.
  void callee(const Function &F) {
    attributes(F.getAttributes());
    words(F.getLinkage() | F.empty() << 8 | F.hasMetadata() << 9 |
          F.getIntrinsicID() << 10);
    pointer(F.getParent());
  }

  void location(const Metadata *Raw) {
    pointer(Raw);
    // Replacing a value keeps its wrapper.
    if (const auto *One = dyn_cast_or_null<ValueAsMetadata>(Raw))
      pointer(One->getValue());
    else if (const auto *Many = dyn_cast_or_null<DIArgList>(Raw))
      for (const ValueAsMetadata *Argument : Many->getArgs())
        pointer(Argument->getValue());
  }

  void record(const DbgRecord &Record) {
    pointer(Record.getDebugLoc().getAsMDNode());
    if (const auto *Label = dyn_cast<DbgLabelRecord>(&Record)) {
      pointer(Label->getRawLabel());
      return;
    }
    const auto &Variable = cast<DbgVariableRecord>(Record);
    words(Variable.getType());
    location(Variable.getRawLocation());
    pointer(Variable.getRawVariable());
    pointer(Variable.getRawExpression());
    if (Variable.isDbgAssign()) {
      location(Variable.getRawAddress());
      pointer(Variable.getRawAssignID());
      pointer(Variable.getRawAddressExpression());
    }
  }

  SmallVector<std::pair<unsigned, MDNode *>> Attached;
};

} // namespace

/// One buffer serves all stamps, as they are taken after every pass.
static Stamper Shared;

uint64_t stamp(const Function &F) {
  Shared.pointer(F.getValueName());
  describe(F, Shared);
  for (const BasicBlock &Block : F) {
    Shared.pointer(&Block);
    Shared.pointer(Block.use_empty() ? nullptr : &*Block.use_begin());
    for (const Instruction &I : Block)
      Shared.instruction(I);
  }
  return Shared.take();
}

uint64_t stampGlobals(const Module &M) {
  for (const GlobalValue &G : M.global_values()) {
    Shared.pointer(&G);
    Shared.pointer(G.getValueName());
    Shared.words(G.isDeclaration());
    describe(G, Shared);
  }
  for (const NamedMDNode &List : M.named_metadata()) {
    Shared.pointer(&List);
    for (const MDNode *Node : List.operands())
      Shared.node(Node);
  }
  Shared.text(M.getDataLayoutStr());
  Shared.text(M.getModuleInlineAsm());
  return Shared.take();
}

} // namespace passblame
