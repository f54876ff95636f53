// Two events count as a loss: an instruction survives without its tag, or a new
// instruction without a tag replaces instructions that all had the same tag.
// Looser rules give too many false reports.

#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/Losses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace passblame {
namespace {

/// Returns whether the tags of \p I are followed.
bool isFollowed(const Instruction &I) {
  return I.mayReadOrWriteMemory() || I.isTerminator() ||
         isa<CallBase, SelectInst>(I);
}

/// The pointers through which an instruction reads and writes.
std::array<Value *, 2> pointersOf(Instruction &I) {
  if (auto *Copy = dyn_cast<AnyMemTransferInst>(&I))
    return {Copy->getRawSource(), Copy->getRawDest()};
  if (auto *Bulk = dyn_cast<AnyMemIntrinsic>(&I))
    return {nullptr, Bulk->getRawDest()};
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  Intrinsic::ID Id = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (isa<LoadInst>(I) || Id == Intrinsic::masked_load ||
      Id == Intrinsic::masked_gather)
    return {I.getOperand(0), nullptr};
  if (isa<StoreInst>(I) || Id == Intrinsic::masked_store ||
      Id == Intrinsic::masked_scatter)
    return {nullptr, I.getOperand(1)};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {I.getOperand(0), I.getOperand(0)};
  return {};
}

/// The objects outside the stack frame that an instruction may read (first) and
/// may write (second).
using Objects = std::array<SmallVector<WeakTrackingVH, 1>, 2>;
Objects objectsOf(Instruction &I) {
  Objects All;
  for (auto [Side, Pointer] : zip(All, pointersOf(I))) {
    SmallVector<const Value *> Found;
    if (Pointer)
      getUnderlyingObjects(Pointer, Found);
    for (const Value *Each : Found)
      if (!isa<AllocaInst>(Each))
        Side.emplace_back(const_cast<Value *>(Each));
  }
  return All;
}

/// A type's name comes first in the struct-path format. In the one with sizes
/// it follows the parent and the size.
std::string accessTypeOf(const MDNode &Tag) {
  unsigned TypeOperand = Tag.getNumOperands() > 1 ? 1 : 0;
  if (auto *Type = dyn_cast<MDNode>(Tag.getOperand(TypeOperand)))
    for (unsigned Place : {0, 2})
      if (Place < Type->getNumOperands())
        if (auto *Name = dyn_cast_or_null<MDString>(Type->getOperand(Place)))
          return ("  its type: " + Name->getString()).str();
  return "";
}

/// An instruction as it was before the pass.
struct InstructionState {
  /// Self becomes null when the instruction is erased. Replacement follows
  /// replaceAllUsesWith().
  WeakVH Self;
  WeakTrackingVH Replacement;
  WeakVH Block, Pointer;
  Objects Touched;
  unsigned Opcode;
  Type *Result;
  /// One entry for each metadata kind that is followed.
  SmallVector<MDNode *, 1> Tags;
  /// The printed instruction. It is set only if Losses::focus() returned true.
  std::string Text;
};

struct FunctionState {
  WeakVH Of;
  uint64_t Stamp = 0;
  std::vector<InstructionState> All;
};

class FollowMetadata final : public Listener {
public:
  explicit FollowMetadata(PassTracker &Tracker)
      : Tracker(Tracker), Lost(Tracker, v1::FINDING_KIND_METADATA_LOSS) {}

  void beginStage() override {
    Known.clear();
    Kinds.clear();
    for (const std::string &Name : Tracker.request().metadata())
      Kinds.push_back(Tracker.module().getMDKindID(Name));
  }

  void before(const Execution &Next) override {
    if (Next.OnMachineCode)
      return;
    Tracker.forEachInReach([&](Function &F) {
      bool IsInFocus = Lost.focus(Next, F);
      if (uint64_t Now = stamp(F); IsInFocus || Known[&F].Stamp != Now)
        Known[&F] = {&F, Now, captureState(F, IsInFocus)};
    });
  }

  void after(const Execution &Last) override {
    if (Last.OnMachineCode)
      return;
    Tracker.forEachInReach([&](Function &F) {
      const FunctionState &Was = Known[&F];
      if (!Was.Of || Was.Stamp == stamp(F))
        return;
      for (size_t Kind = 0; Kind < Kinds.size(); ++Kind)
        compare(Last, F, Was.All, Kind);
    });
  }

  void finish(v1::RunResult &Result) override { Lost.report(Result); }

private:
  using Group = SmallVector<const InstructionState *>;

  std::vector<InstructionState> captureState(Function &F, bool WithText) const {
    std::vector<InstructionState> All;
    for (Instruction &I : instructions(F)) {
      if (!isFollowed(I))
        continue;
      All.push_back({&I, &I, I.getParent(), getLoadStorePointerOperand(&I),
                     objectsOf(I), I.getOpcode(), I.getType()});
      for (unsigned Kind : Kinds)
        All.back().Tags.push_back(I.getMetadata(Kind));
      if (WithText && !all_of(All.back().Tags, std::logical_not()))
        All.back().Text = printed(I);
    }
    return All;
  }

  /// Returns the instructions in \p Erased that the new instruction \p I
  /// replaces.
  Group replacedBy(Instruction &I, const Group &Erased, size_t Kind) const {
    bool IsAboutMemory = is_contained<unsigned>({LLVMContext::MD_tbaa,
                                                 LLVMContext::MD_alias_scope,
                                                 LLVMContext::MD_noalias},
                                                Kinds[Kind]);
    Objects Touched = objectsOf(I);
    Group Found;
    copy_if(Erased, std::back_inserter(Found),
            [&](const InstructionState *Old) {
              auto Shares = [&](int Side) {
                return any_of(Touched[Side], [&](const Value *Each) {
                  return is_contained(Old->Touched[Side], Each);
                });
              };
              if (IsAboutMemory)
                return Shares(0) || Shares(1);
              if (I.isTerminator() && I.getNumSuccessors() > 1)
                return Instruction::isTerminator(Old->Opcode) &&
                       Old->Block == I.getParent();
              return Old->Replacement == &I && Old->Opcode == I.getOpcode() &&
                     Old->Result == I.getType();
            });
    return Found;
  }

  void compare(const Execution &At, Function &F, ArrayRef<InstructionState> All,
               size_t Kind) {
    Group Erased;
    DenseMap<const Value *, const InstructionState *> Survivors;
    for (const InstructionState &Old : All)
      if (Old.Self)
        Survivors[Old.Self] = &Old;
      else
        Erased.push_back(&Old);

    for (Instruction &I : instructions(F)) {
      if (I.getMetadata(Kinds[Kind]) ||
          (Kinds[Kind] == LLVMContext::MD_tbaa &&
           I.getMetadata(LLVMContext::MD_tbaa_struct)))
        continue;
      if (const InstructionState *Old = Survivors.lookup(&I)) {
        if (Old->Tags[Kind])
          add(At, I, Kind, {Old}, describeChange(I, *Old, Erased));
        continue;
      }
      if (!isFollowed(I))
        continue;
      Group Replaced = replacedBy(I, Erased, Kind);
      auto HadSameTag = [&](const InstructionState *Old) {
        return Old->Tags[Kind] && Old->Tags[Kind] == Replaced[0]->Tags[Kind];
      };
      if (!Replaced.empty() && all_of(Replaced, HadSameTag))
        add(At, I, Kind, Replaced,
            Replaced.size() > 1 ? "instructions that are merged into a new one"
                                : "an instruction that is replaced");
    }
  }

  static const char *describeChange(Instruction &I, const InstructionState &Was,
                                    const Group &Erased) {
    bool IsMoved = Was.Block != I.getParent();
    bool IsMerged = any_of(Erased, [&](const InstructionState *Other) {
      return Other->Opcode == I.getOpcode() &&
             (Other->Replacement == &I || (isa<StoreInst>(I) && Was.Pointer &&
                                           Other->Pointer == Was.Pointer));
    });
    if (IsMoved)
      return IsMerged ? "an instruction that is moved and merged"
                      : "an instruction that is moved";
    return IsMerged ? "an instruction that is merged with another"
                    : "an instruction that stays in its block";
  }

  void add(const Execution &At, Instruction &Now, size_t Kind,
           ArrayRef<const InstructionState *> Before, const char *Change) {
    const std::string &Name =
        Tracker.request().metadata(static_cast<int>(Kind));
    Lost.add(At, *Now.getFunction(), "!" + Name + " is lost from " + Change,
             [&] {
               std::string Text;
               for (const InstructionState *Old : Before.take_front(4))
                 Text += "  before: " + Old->Text + "\n";
               Text += "  after:  " + printed(Now) + "\n";
               return Kinds[Kind] == LLVMContext::MD_tbaa
                          ? Text + accessTypeOf(*Before[0]->Tags[Kind])
                          : Text;
             });
  }

  PassTracker &Tracker;
  Losses Lost;
  SmallVector<unsigned> Kinds;
  std::map<const Function *, FunctionState> Known;
};

} // namespace

std::unique_ptr<Listener> followMetadata(PassTracker &Tracker) {
  return std::make_unique<FollowMetadata>(Tracker);
}

} // namespace passblame
