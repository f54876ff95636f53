// Fingerprints each function after each pass.

#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/TrackedCode.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace llvm;

namespace passblame {
namespace {

class TraceFunctions final : public Listener {
public:
  explicit TraceFunctions(PassTracker &Tracker) : Tracker(Tracker) {}

  void beginStage() override { addUnattributedChanges(allNames()); }

  void before(const Execution &Next) override {
    addUnattributedChanges(inReach(Next));
  }

  void after(const Execution &Last) override {
    Previous = Last;
    std::set<std::string> Own = inReach(Last);
    for (const std::string &Name : Own)
      addStep(Name, Last, Last.Reach, /*OnlyIfChanged=*/false);
    // A change outside the pass's own unit is recorded with call graph reach.
    for (const std::string &Name : Tracker.spec().record().watched())
      if (!Own.contains(Name))
        addStep(Name, Last, v1::REACH_CALL_GRAPH, /*OnlyIfChanged=*/true);
  }

  void endStage(const Assembly *Output) override {
    addUnattributedChanges(allNames());
    if (!Output)
      return;
    // The last steps are the assembly printer's. Their fingerprint is that of
    // the assembly that it wrote.
    uint64_t Printer = xxh3_64bits(Previous.Name.Label);
    for (const auto &[Name, Text] : *Output) {
      v1::Trace &Steps = Histories[Name].Steps;
      for (int I = Steps.passes_size() - 1;
           I >= 0 && Steps.passes(I) == Printer; --I)
        Steps.set_fingerprints(I, xxh3_64bits(Text));
    }
  }

  void finish(v1::RunResult &Result) override {
    for (auto &[Name, Known] : Histories) {
      Known.Steps.mutable_references()->Assign(Known.References.begin(),
                                               Known.References.end());
      (*Result.mutable_traces())[Name] = std::move(Known.Steps);
    }
  }

private:
  struct History {
    uint64_t Stamp = 0, Fingerprint = 0;
    v1::Trace Steps;
    std::set<std::string> References;
  };

  /// Includes the functions that the last pass may have deleted.
  std::set<std::string> allNames() const {
    std::set<std::string> Names{""};
    for (const Function &F : Tracker.module())
      if (!F.isDeclaration())
        Names.insert(nameOf(F));
    for (const auto &[Name, Known] : Histories)
      if (Known.Fingerprint)
        Names.insert(Name);
    return Names;
  }

  std::set<std::string> inReach(const Execution &Now) const {
    if (Now.Reach == v1::REACH_MODULE)
      return allNames();
    std::set<std::string> Names;
    Tracker.forEachInReach([&](Function &F) { Names.insert(nameOf(F)); });
    return Names;
  }

  void addUnattributedChanges(const std::set<std::string> &Names) {
    for (const std::string &Name : Names)
      addStep(Name, {.Ordinal = Previous.Ordinal}, v1::REACH_UNKNOWN,
              /*OnlyIfChanged=*/true);
  }

  void addStep(const std::string &Name, const Execution &By, v1::Reach Reach,
               bool OnlyIfChanged) {
    History &Known = Histories[Name];
    uint64_t Old = Known.Fingerprint;
    TrackedCode Now(Tracker, Name);
    // A fingerprint also covers constants and tables that a stamp only points
    // to, and these passes can change them.
    bool IsStale =
        Reach == v1::REACH_MODULE || (Now.isMachineCode() && !OnlyIfChanged);
    bool StampChanged = updateHash(Known.Stamp, Now.stamp());
    if ((StampChanged || IsStale) && !Now.isEmitted())
      Known.Fingerprint = Now.fingerprint();
    if (Known.Fingerprint != Old && Now.function() && !Now.isMachineCode())
      noteReferences(*Now.function(), Known);
    if (OnlyIfChanged && Known.Fingerprint == Old)
      return;
    Known.Steps.add_executions(By.Ordinal);
    Known.Steps.add_passes(xxh3_64bits(By.Name.Label));
    Known.Steps.add_fingerprints(Known.Fingerprint);
    Known.Steps.add_reaches(Reach);
  }

  static void noteReferences(const Function &F, History &Known) {
    for (const Instruction &I : instructions(F))
      for (const Value *Operand : I.operand_values())
        if (const auto *Other = dyn_cast_or_null<Function>(Operand);
            Other && !Other->isDeclaration())
          Known.References.insert(nameOf(*Other));
  }

  PassTracker &Tracker;
  Execution Previous;
  std::map<std::string, History> Histories;
};

} // namespace

std::unique_ptr<Listener> traceFunctions(PassTracker &Tracker) {
  return std::make_unique<TraceFunctions>(Tracker);
}

} // namespace passblame
