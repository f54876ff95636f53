#include "pipelines/linked/compare/Stamp.h"

#include "pipelines/linked/compare/Digest.h"
#include "pipelines/linked/compare/Properties.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/TargetParser/Triple.h"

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

  /// Hashes an argument, block or instruction. A new use goes to the front of
  /// the use list, so the first use reveals even a user that is in no function.
  /// When a value is replaced in debug records, only isUsedByMetadata()
  /// changes.
  void local(const Value &V) {
    const Use *FirstUse =
        V.materialized_use_empty() ? nullptr : &*V.materialized_use_begin();
    // The lowest bit of the aligned address is free to hold the flag.
    words(std::bit_cast<uintptr_t>(&V) | V.isUsedByMetadata(),
          std::bit_cast<uintptr_t>(FirstUse));
  }

  void instruction(const Instruction &I) {
    describe(I, *this);
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (const auto *Callee =
              dyn_cast_or_null<Function>(Call->getCalledOperand()))
        callee(*Callee);
    if (!I.DebugMarker)
      return;
    // Hash the records' raw bytes. Their accessors copy tracked references,
    // which would cost more than the rest of the stamp.
    for (const DbgRecord &Record : I.DebugMarker->StoredDbgRecords)
      if (const auto *Variable = dyn_cast<DbgVariableRecord>(&Record))
        raw(*Variable);
      else
        raw(cast<DbgLabelRecord>(Record));
  }

private:
  void takeAttached() {
    for (auto [Kind, Node] : Attached) {
      words(Kind);
      node(Node);
    }
    Attached.clear();
  }

  /// Whether a call is valid also depends on these properties of its callee.
  void callee(const Function &F) {
    attributes(F.getAttributes());
    words(F.getLinkage() | F.empty() << 8 | F.hasMetadata() << 9 |
          F.getIntrinsicID() << 10);
    pointer(F.getParent());
  }

  SmallVector<std::pair<unsigned, MDNode *>> Attached;
};

} // namespace

/// One buffer serves all stamps, as they are taken after every pass. A linker
/// optimises on several threads.
static Stamper &sharedStamper() {
  static thread_local Stamper Shared;
  return Shared;
}

uint64_t stamp(const Function &F) {
  Stamper &Shared = sharedStamper();
  Shared.pointer(F.getValueName());
  describe(F, Shared);
  for (const Argument &Parameter : F.args())
    Shared.local(Parameter);
  for (const BasicBlock &Block : F) {
    Shared.local(Block);
    for (const Instruction &I : Block) {
      Shared.local(I);
      Shared.instruction(I);
    }
  }
  return Shared.take();
}

uint64_t stampHeader(const Function &F) {
  Stamper &Shared = sharedStamper();
  describe(F, Shared);
  Shared.text(F.getParent()->getDataLayoutStr());
  Shared.text(Triple(F.getParent()->getTargetTriple()).str());
  return Shared.take();
}

uint64_t stamp(const BasicBlock &Block) {
  Stamper &Shared = sharedStamper();
  Shared.pointer(&Block);
  for (const Instruction &I : Block) {
    Shared.pointer(&I);
    Shared.instruction(I);
  }
  return Shared.take();
}

uint64_t stampGlobals(const Module &M) {
  Stamper &Shared = sharedStamper();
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
