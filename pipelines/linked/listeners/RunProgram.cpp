// Has the evaluator run `main`, as it is where the run ends.

#include "pipelines/linked/evaluator/program/Program.h"
#include "pipelines/linked/evaluator/report/Names.h"
#include "pipelines/linked/listeners/Follower.h"
#include "pipelines/linked/listeners/Listeners.h"

using namespace llvm;

namespace passblame {

namespace {

class RunProgram final : public Listener {
public:
  explicit RunProgram(PassTracker &Tracker) : Tracker(Tracker), Code(Tracker) {}

  void beginStage() override {
    const Function *Main = Tracker.module().getFunction("main");
    HasMain = Main && !Main->isDeclaration();
    if (HasMain)
      Code.beginStage();
  }

  void before(const Execution &Next) override {
    if (HasMain)
      Code.before(Next);
  }

  void after(const Execution &Last) override {
    if (!HasMain)
      return;
    Code.after(Last);
    LastPass = Last;
  }

  /// The code generator's module is gone by the time that the run ends.
  void endStage(const Assembly *) override {
    if (Tracker.isLastStage())
      run();
  }

  void finish(v1::RunResult &) override { run(); }

private:
  /// It names the first of the functions that have changed.
  v1::Finding lastChange() {
    v1::Finding Change = Tracker.site(*LastPass);
    evaluator::Names Name(*Code.snapshot(), Tracker.module());
    for (evaluator::ObjectId Id : reverse(Code.snapshot()->changed()))
      if (const Function *F = Name.function(Id); F && !F->isDeclaration())
        Change.set_function(nameOf(*F));
    return Change;
  }

  void run() {
    if (!std::exchange(HasMain, false))
      return;
    v1::RunResult Part;
    if (LastPass && !Code.snapshot()->changed().empty())
      *Part.add_changes() = lastChange();
    Code.snapshot()->settle();
    *Part.mutable_program() =
        evaluator::runProgram(*Code.snapshot(), Tracker.module(),
                              Tracker.spec().record().is_program_optimized()
                                  ? evaluator::Side::After
                                  : evaluator::Side::Before);
    Tracker.report(Part);
  }

  PassTracker &Tracker;
  Follower Code;
  bool HasMain = false;
  std::optional<Execution> LastPass;
};

} // namespace

std::unique_ptr<Listener> runProgram(PassTracker &Tracker) {
  return std::make_unique<RunProgram>(Tracker);
}

} // namespace passblame
