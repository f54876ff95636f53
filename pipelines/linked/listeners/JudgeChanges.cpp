// Has the evaluator judge each change that a pass makes.

#include "pipelines/linked/evaluator/judge/Judge.h"
#include "pipelines/linked/evaluator/report/Names.h"
#include "pipelines/linked/listeners/Follower.h"
#include "pipelines/linked/listeners/Listeners.h"

#include <map>

using namespace llvm;

namespace passblame {

/// Whether the pass may rely on how the module uses its internal functions and
/// variables. Those that are named here see callers, but do not use them.
static bool seesCallers(const Execution &Pass) {
  static constexpr StringRef Local[] = {"InlinerPass", "AlwaysInlinerPass",
                                        "ModuleInlinerPass",
                                        "PostOrderFunctionAttrsPass"};
  return Pass.Reach != v1::REACH_FUNCTION &&
         !is_contained(Local, Pass.Name.Label);
}

/// Whether it is the job of the pass to make the code do something else, or to
/// make it rely on a run time or an ABI that IR does not show.
static bool isMeantToChange(const Execution &Pass) {
  static constexpr StringRef Words[] = {
      "sanitizer",    "instr",       "profil",       "coverage",
      "gcov",         "lowerinvoke", "lower invoke", "forcefunctionattrs",
      "metarenamer",  "extractor",   "safe stack",   "safestack",
      "shadow stack", "sjlj",        "emulated tls", "lowertypetests",
      "coro",         "objc",        "statepoint",   "safepoint",
      "guard",        "webassembly", "amdgpu",       "nvptx",
      "spirv",        "windows",     "kcfi",         "boundschecking"};
  // "instr" stands for instrumentation, and is in other words too.
  std::string Label = Pass.Name.Label.lower();
  StringRef Name = Label;
  return !Name.contains("instruction") &&
         any_of(Words, [&](StringRef Word) { return Name.contains(Word); });
}

/// A small module gets more work for each change, as it has fewer.
static uint64_t effortFor(const Module &M) {
  constexpr uint64_t Least = 6, Most = 600, ForOneInstruction = 12'000;
  uint64_t Size = 1;
  for (const Function &F : M)
    Size += F.getInstructionCount();
  return std::clamp(ForOneInstruction / Size, Least, Most);
}

namespace {

class JudgeChanges final : public Listener {
public:
  explicit JudgeChanges(PassTracker &Tracker)
      : Tracker(Tracker), Code(Tracker) {}

  void beginStage() override {
    Code.beginStage();
    Judging.emplace(*Code.snapshot(), effortFor(Tracker.module()));
  }

  void before(const Execution &Next) override { Code.before(Next); }

  void after(const Execution &Last) override {
    Code.after(Last);
    if (Code.snapshot()->changed().empty())
      return;
    std::vector<evaluator::Verdict> All =
        Judging->judgeChanges(Tracker.module(), seesCallers(Last));

    for (evaluator::Verdict &Each : All) {
      if (Each.Counterexample && isMeantToChange(Last))
        Each.Obstacle = v1::OBSTACLE_MEANT_TO_CHANGE;
      else if (Each.Counterexample)
        report(Last, Each);
      ++Counts[Each.Obstacle];
    }
  }

  void finish(v1::RunResult &Result) override {
    v1::Judged &Judged = *Result.mutable_judged();
    for (auto [Obstacle, Count] : Counts) {
      Judged.set_changes(Judged.changes() + Count);
      if (!Obstacle) {
        Judged.set_judged(Count);
        continue;
      }
      v1::Judged::Gap &Gap = *Judged.add_gaps();
      Gap.set_obstacle(Obstacle);
      Gap.set_changes(Count);
    }
  }

private:
  void report(const Execution &Guilty, const evaluator::Verdict &Wrong) {
    Judging->markWrong(Wrong.Function);
    evaluator::Names Name(*Code.snapshot(), Tracker.module());
    v1::RunResult Part;
    v1::Finding &Finding = *Part.add_findings() = Tracker.site(Guilty);
    Finding.set_kind(v1::FINDING_KIND_MISCOMPILE);
    Finding.set_function(nameOf(*Name.function(Wrong.Function)));
    *Finding.mutable_counterexample() = *Wrong.Counterexample;
    Tracker.report(Part);
  }

  PassTracker &Tracker;
  Follower Code;
  std::optional<evaluator::Judge> Judging;
  /// The changes that were judged have no obstacle.
  std::map<v1::Obstacle, unsigned> Counts;
};

} // namespace

std::unique_ptr<Listener> judgeChanges(PassTracker &Tracker) {
  return std::make_unique<JudgeChanges>(Tracker);
}

} // namespace passblame
