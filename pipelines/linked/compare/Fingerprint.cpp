#include "pipelines/linked/compare/Fingerprint.h"

#include "pipelines/linked/compare/Digest.h"
#include "pipelines/linked/compare/Properties.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace passblame {

static bool isDebugOnly(const Metadata *MD, unsigned Depth) {
  const auto *Tuple = dyn_cast_or_null<MDTuple>(MD);
  if (!Tuple)
    return isa_and_nonnull<MDNode, DIArgList>(MD);
  // A loop's node refers to itself, and may otherwise hold only locations.
  constexpr unsigned MaxDepth = 4;
  return Depth < MaxDepth && Tuple->getNumOperands() > 0 &&
         all_of(Tuple->operands(), [&](const MDOperand &Operand) {
           return (Operand == Tuple && Tuple->getNumOperands() > 1) ||
                  (Operand != Tuple && isDebugOnly(Operand, Depth + 1));
         });
}

bool isDebugOnly(const Metadata *Node) { return isDebugOnly(Node, 0); }

bool isDebugOnly(const NamedMDNode &List) {
  StringRef Name = List.getName();
  return Name.starts_with("llvm.dbg.") || Name.ends_with(".debugify") ||
         Name == "llvm.gcov";
}

static bool isDebugFlag(const MDNode &Flag) {
  const auto *Key = Flag.getNumOperands() == 3
                        ? dyn_cast_or_null<MDString>(Flag.getOperand(1))
                        : nullptr;
  return Key && is_contained({"Debug Info Version", "Dwarf Version", "CodeView",
                              "debug-info-assignment-tracking"},
                             Key->getString());
}

/// Passes number the names of the constants that they create, so such a
/// constant is identified by its content instead.
static bool isAnonymousConstant(const GlobalValue &G) {
  const auto *Variable = dyn_cast<GlobalVariable>(&G);
  return Variable && G.hasPrivateLinkage() && Variable->isConstant() &&
         Variable->hasInitializer();
}

static uint64_t hashType(const Type *T) {
  // Caching by address is safe: a context never frees its types and attributes,
  // and a run never frees a context.
  static DenseMap<const Type *, uint64_t> Known;
  if (uint64_t Hash = Known.lookup(T))
    return Hash;
  Digest Out;
  if (const auto *Struct = dyn_cast<StructType>(T)) {
    Out.words(Struct->isPacked(), Struct->isOpaque());
  } else {
    std::string Text;
    raw_string_ostream(Text) << *T;
    Out.text(Text);
  }
  for (const Type *Member : T->subtypes())
    Out.words(hashType(Member));
  return Known[T] = Out.take();
}

static uint64_t hashAttributes(AttributeList List) {
  static DenseMap<const void *, uint64_t> Known;
  uint64_t &Hash = Known[List.getRawPointer()];
  if (!Hash) {
    Digest Out;
    for (unsigned Index : List.indexes())
      Out.text(List.getAsString(Index));
    Hash = Out.take();
  }
  return Hash;
}

namespace {

class Fingerprinter : public Digest {
public:
  /// The hashes of the values and nodes that one fingerprint has visited.
  struct Cache {
    DenseMap<const Value *, uint64_t> Values;
    DenseMap<const Metadata *, uint64_t> Nodes;
    SmallVector<StringRef> KindNames;
    unsigned DistinctNodes = 0;
  };
  explicit Fingerprinter(Cache &Seen) : Seen(Seen) {}

  void type(const Type *T) { words(hashType(T)); }
  void attributes(AttributeList List) { words(hashAttributes(List)); }

  void value(const Value *V) {
    if (!V)
      return words(0);
    // The placeholder ends a cycle through initialisers.
    auto [Entry, IsNew] = Seen.Values.try_emplace(V, 0);
    if (!IsNew)
      return words(Entry->second);
    Fingerprinter Inner(Seen);
    Inner.nonLocal(*V);
    uint64_t Hash = Inner.take();
    words(Seen.Values[V] = Hash);
  }

  template <typename Object> void attachments(const Object &Owner) {
    if (!Owner.hasMetadata())
      return;
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    Owner.getAllMetadata(Attached);
    for (auto [Kind, Node] : Attached) {
      bool IsLoop = Kind == LLVMContext::MD_loop;
      if (isDebugOnly(Node) || (IsLoop && Node->getNumOperands() <= 1))
        continue;
      if (Kind >= Seen.KindNames.size())
        Owner.getContext().getMDKindNames(Seen.KindNames);
      text(Seen.KindNames[Kind]);
      // Rewriting locations gives each latch a loop node of its own.
      metadata(Node, /*HasIdentity=*/!IsLoop);
    }
  }

  void metadata(const Metadata *MD, bool HasIdentity = true) {
    const auto *Node = dyn_cast_or_null<MDNode>(MD);
    if (const auto *Text = dyn_cast_or_null<MDString>(MD))
      return text(Text->getString());
    if (const auto *Wrapped = dyn_cast_or_null<ValueAsMetadata>(MD))
      return value(Wrapped->getValue());
    if (!Node)
      return words(0);

    auto [Entry, IsNew] = Seen.Nodes.try_emplace(Node, 0);
    if (!IsNew)
      return words(Entry->second);
    Fingerprinter Inner(Seen);
    // Distinct nodes are numbered, because it matters which instructions share
    // an alias scope.
    if (HasIdentity && Node->isDistinct())
      Inner.words(++Seen.DistinctNodes);
    for (const MDOperand &Operand : Node->operands())
      if (!isDebugOnly(Operand))
        Inner.metadata(Operand, HasIdentity);
    uint64_t Hash = Inner.take();
    words(Seen.Nodes[Node] = Hash);
  }

private:
  void global(const GlobalValue &G) {
    if (isAnonymousConstant(G))
      return value(cast<GlobalVariable>(G).getInitializer());
    if (G.hasName() || !G.getParent())
      return text(G.getName());
    for (const GlobalValue &Other : G.getParent()->global_values()) {
      if (&Other == &G)
        break;
      if (!Other.hasName())
        words(0);
    }
  }

  void nonLocal(const Value &V) {
    words(V.getValueID(), V.getRawSubclassOptionalData());
    type(V.getType());
    if (const auto *G = dyn_cast<GlobalValue>(&V)) {
      global(*G);
    } else if (const auto *Integer = dyn_cast<ConstantInt>(&V)) {
      number(Integer->getValue());
    } else if (const auto *Real = dyn_cast<ConstantFP>(&V)) {
      number(Real->getValue().bitcastToAPInt());
    } else if (const auto *Data = dyn_cast<ConstantDataSequential>(&V)) {
      text(Data->getRawDataValues());
    } else if (const auto *Label = dyn_cast<BlockAddress>(&V)) {
      const BasicBlock *Block = Label->getBasicBlock();
      value(Label->getFunction());
      words(std::distance(Block->getParent()->begin(), Block->getIterator()));
    } else if (const auto *Asm = dyn_cast<InlineAsm>(&V)) {
      text(Asm->getAsmString());
      text(Asm->getConstraintString());
      words(Asm->hasSideEffects(), Asm->isAlignStack(), Asm->getDialect(),
            Asm->canThrow());
    } else if (const auto *Wrapped = dyn_cast<MetadataAsValue>(&V)) {
      if (!isDebugOnly(Wrapped->getMetadata()))
        metadata(Wrapped->getMetadata());
    } else if (const auto *Compound = dyn_cast<Constant>(&V)) {
      words(Operator::getOpcode(Compound));
      if (const auto *Element = dyn_cast<GEPOperator>(Compound))
        type(Element->getSourceElementType());
      for (const Value *Operand : Compound->operand_values())
        value(Operand);
    }
  }

  Cache &Seen;
};

} // namespace

static auto realInstructions(const BasicBlock &Block) {
  return make_filter_range(
      Block, [](const Instruction &I) { return !isa<DbgInfoIntrinsic>(I); });
}

uint64_t fingerprint(const Function &F) {
  if (F.isDeclaration())
    return 0;
  Fingerprinter::Cache Seen;
  auto Number = [&](const Value &Local) {
    Seen.Values.try_emplace(&Local, 2 * Seen.Values.size() + 2);
  };
  for_each(F.args(), Number);
  for (const BasicBlock &Block : F) {
    Number(Block);
    for_each(realInstructions(Block), Number);
  }

  Fingerprinter Out(Seen);
  describe(F, Out);
  for (const BasicBlock &Block : F) {
    Out.value(&Block);
    for (const Instruction &I : realInstructions(Block))
      describe(I, Out);
  }
  return Out.take();
}

uint64_t fingerprintGlobals(const Module &M) {
  Fingerprinter::Cache Seen;
  Fingerprinter Out(Seen);
  // A declaration emits nothing, so their order is ignored (the hashes are
  // summed), and unused ones are skipped.
  uint64_t Declarations = 0;
  for (const GlobalValue &G : M.global_values()) {
    if (!G.isDeclaration()) {
      Out.value(&G);
      if (!isa<Function>(G))
        describe(G, Out);
    } else if (G.isConstantUsed() && !G.getName().starts_with("llvm.dbg.")) {
      Fingerprinter::Cache Alone;
      Fingerprinter One(Alone);
      One.value(&G);
      describe(G, One);
      Declarations += One.take();
    }
  }
  Out.words(Declarations);

  uint64_t Lists = 0;
  for (const NamedMDNode &List : M.named_metadata()) {
    if (isDebugOnly(List))
      continue;
    for (const MDNode *Node : List.operands()) {
      if (isDebugOnly(Node) || isDebugFlag(*Node))
        continue;
      Fingerprinter One(Seen);
      One.text(List.getName());
      One.metadata(Node, /*HasIdentity=*/false);
      Lists += One.take();
    }
  }
  Out.words(Lists);
  Out.text(M.getModuleInlineAsm());
  Out.text(M.getDataLayoutStr());
  return Out.take();
}

uint64_t fingerprintConstant(const Value &Constant) {
  Fingerprinter::Cache Seen;
  Fingerprinter Out(Seen);
  Out.value(&Constant);
  return Out.take();
}

} // namespace passblame
