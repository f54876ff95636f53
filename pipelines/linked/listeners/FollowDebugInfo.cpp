// Unlike other listeners, this one edits the module, so it has a run of its
// own. An instruction without a location gets line 0 as soon as it is seen, so
// that no later pass is blamed for copying the missing location.

#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/Losses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueMap.h"

using namespace llvm;

namespace passblame {
namespace {

/// A variable, and the call at which it was inlined.
using Variable = std::pair<const DILocalVariable *, const DILocation *>;

struct Inventory {
  void add(const DILocalVariable *Var, const DILocation *At, bool HasValue) {
    Variable Key(Var, At ? At->getInlinedAt() : nullptr);
    Mentioned.insert(Key);
    if (HasValue)
      WithValue.insert(Key);
  }

  uint64_t Stamp = 0;
  bool HasSubprogram = false;
  DenseSet<Variable> Mentioned;
  SetVector<Variable> WithValue;
  /// The inlined calls of which some code is left.
  DenseSet<const DILocation *> Calls;
  /// The instructions at line 0, each with its opcode, since addresses are used
  /// again. They have no location to lose.
  DenseSet<std::pair<const void *, unsigned>> WithoutLine;
};

struct NoRAUWConfig : ValueMapConfig<Function *> {
  enum { FollowRAUW = false };
};

/// Copies, spills and frame code stand for nothing in the source.
bool needsLocation(const MachineInstr &MI) {
  const TargetInstrInfo &Target = *MI.getMF()->getSubtarget().getInstrInfo();
  int Slot = 0;
  return !MI.isTransient() && !MI.isBundle() &&
         !MI.getFlag(MachineInstr::FrameSetup) &&
         !MI.getFlag(MachineInstr::FrameDestroy) &&
         !Target.isLoadFromStackSlot(MI, Slot) &&
         !Target.isStoreToStackSlot(MI, Slot);
}

/// A call-graph pass leaves a dead function like this until the walk ends.
bool awaitsDeletion(const Function &F) {
  return F.use_empty() && F.isDiscardableIfUnused() && !F.getSubprogram() &&
         F.size() == 1 && isa<UnreachableInst>(F.front().front());
}

class FollowDebugInfo final : public Listener {
public:
  explicit FollowDebugInfo(PassTracker &Tracker)
      : Tracker(Tracker), Lost(Tracker, v1::FINDING_KIND_DEBUG_LOSS) {}

  void beginStage() override {
    Known.clear();
    IsSynthetic = Tracker.module().getNamedMetadata("llvm.debugify");
    for (Function &F : Tracker.module())
      refresh(F, nullptr);
  }

  /// Changes made before this execution must not be blamed on it.
  void before(const Execution &Next) override {
    Tracker.forEachInReach([&](Function &F) {
      refresh(F, nullptr);
      Lost.focus(Next, F);
    });
  }

  void after(const Execution &Last) override {
    std::vector<std::pair<Function *, Inventory>> Changed;
    // A pass may move variables to a function that it makes, or copy them.
    DenseSet<std::pair<const MDString *, unsigned>> InNewFunctions;
    Tracker.forEachInReach([&](Function &F) {
      std::optional<Inventory> Old = refresh(F, &Last);
      if (Old && Old->Stamp)
        Changed.emplace_back(&F, std::move(*Old));
      else if (Old)
        for (auto [Var, At] : Known[&F].Mentioned)
          InNewFunctions.insert({Var->getRawName(), Var->getLine()});
    });
    for (const auto &[F, Old] : Changed) {
      if (awaitsDeletion(*F))
        continue;
      if (Old.HasSubprogram && !F->getSubprogram()) {
        Lost.add(Last, *F, "a function loses all its debug info",
                 [] { return ""; });
        continue;
      }
      const Inventory &Now = Known[F];
      for (Variable Each : Old.WithValue)
        if (!InNewFunctions.contains(
                {Each.first->getRawName(), Each.first->getLine()}))
          checkVariable(Last, *F, Each, Now);
    }
  }

  void finish(v1::RunResult &Result) override { Lost.report(Result); }

private:
  /// Debugify gives every value a variable, even a dead value, so a synthetic
  /// variable is allowed to lose its value. LLVM's own checks allow this too.
  void checkVariable(const Execution &At, const Function &F, Variable Each,
                     const Inventory &Now) {
    if (Each.second && !Now.Calls.contains(Each.second))
      return;
    bool IsMentioned = Now.Mentioned.contains(Each);
    if (IsMentioned && (IsSynthetic || Now.WithValue.contains(Each)))
      return;
    Lost.add(At, F,
             IsMentioned ? "a variable is left without any value"
                         : "a variable is dropped",
             [&] { return "  " + describe(*Each.first); });
  }

  /// Debugify names its variables by number, and gives each instruction of the
  /// module the next line.
  std::string describe(const DILocalVariable &Var) const {
    std::string Name = Var.getName().str(),
                Line = std::to_string(Var.getLine());
    if (IsSynthetic)
      return "synthetic variable " + Name +
             ", which debugify made for instruction " + Line + " of the module";
    return Name + ", declared on line " + Line;
  }

  /// If \p F has changed, returns what it had before. Missing locations are the
  /// fault of \p Culprit, if there is one.
  std::optional<Inventory> refresh(Function &F, const Execution *Culprit) {
    if (F.isDeclaration() || Tracker.isEmitted(F))
      return std::nullopt;
    MachineFunction *MF = Tracker.machineCode(F);
    auto Stamp = [&] { return MF ? stamp(*MF) : stamp(F); };
    if (Known[&F].Stamp == Stamp())
      return std::nullopt;

    Inventory Now;
    DISubprogram *Scope = F.getSubprogram();
    Now.HasSubprogram = Scope;
    auto FixLocation = [&](auto &Code, bool NeedsOne) {
      for (const DILocation *At = Code.getDebugLoc(); At;
           At = At->getInlinedAt())
        if (const DILocation *Call = At->getInlinedAt())
          Now.Calls.insert(Call);
      if (!Scope || (Code.getDebugLoc() && Code.getDebugLoc().getLine() != 0))
        return;
      std::pair<const void *, unsigned> Key(&Code, Code.getOpcode());
      Now.WithoutLine.insert(Key);
      if (Code.getDebugLoc())
        return;
      if (Culprit && NeedsOne && !Known[&F].WithoutLine.contains(Key))
        Lost.add(*Culprit, F,
                 "an instruction is left without a source location",
                 [&] { return "  " + printed(Code); });
      Code.setDebugLoc(DILocation::get(F.getContext(), 0, 0, Scope));
    };
    if (MF) {
      for (const auto &InSlot : MF->getVariableDbgInfo())
        Now.add(InSlot.Var, InSlot.Loc, /*HasValue=*/true);
      for (MachineBasicBlock &Block : *MF)
        for (MachineInstr &MI : Block.instrs())
          if (MI.isDebugValueLike())
            Now.add(MI.getDebugVariable(), MI.getDebugLoc(),
                    !MI.isUndefDebugValue());
          else
            FixLocation(MI, needsLocation(MI));
    } else {
      for (Instruction &I : instructions(F)) {
        for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
          Now.add(Record.getVariable(), Record.getDebugLoc(),
                  !Record.isKillLocation() ||
                      (Record.isDbgAssign() && !Record.isKillAddress()));
        FixLocation(I, !isa<PHINode>(I));
      }
    }
    Now.Stamp = Stamp();
    return std::exchange(Known[&F], std::move(Now));
  }

  PassTracker &Tracker;
  Losses Lost;
  ValueMap<Function *, Inventory, NoRAUWConfig> Known;
  bool IsSynthetic = false;
};

} // namespace

std::unique_ptr<Listener> followDebugInfo(PassTracker &Tracker) {
  return std::make_unique<FollowDebugInfo>(Tracker);
}

} // namespace passblame
