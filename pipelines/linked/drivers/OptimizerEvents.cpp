#include "pipelines/linked/drivers/OptimizerEvents.h"

#include "pipelines/blame/StepRecorder.h"
#include "pipelines/linked/PassUnits.h"

#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

namespace passblame {

static bool isLoop(const Any &Unit) { return any_cast<const Loop *>(&Unit); }

OptimizerEvents::OptimizerEvents(PassTracker &Tracker,
                                 PassInstrumentationCallbacks &Callbacks)
    : Tracker(Tracker), Callbacks(Callbacks) {
  // This comes before the gate's own callback, which is registered later.
  if (listsSkipped(Tracker.spec().inquiry().measure()))
    Callbacks.registerShouldRunOptionalPassCallback(
        [this](StringRef Label, const Any &) {
          if (IsListening && lookUp(Label).IsAdaptor)
            this->Tracker.expectAdaptor();
          return true;
        });
  Callbacks.registerBeforeNonSkippedPassCallback(
      [this](StringRef Label, const Any &Unit) {
        if (IsListening)
          before(Label, Unit);
      });
  Callbacks.registerBeforeSkippedPassCallback(
      [this](StringRef Label, const Any &Unit) {
        if (IsListening)
          skipped(Label, Unit);
      });
  Callbacks.registerAfterPassCallback(
      [this](StringRef, const Any &Unit, const auto &) {
        if (IsListening)
          after(&Unit);
      });
  Callbacks.registerAfterPassInvalidatedCallback(
      [this](StringRef, const auto &) {
        if (IsListening)
          after(nullptr);
      });
}

const OptimizerEvents::PassDescription &
OptimizerEvents::lookUp(StringRef Label) {
  auto [Entry, IsNew] = Passes.try_emplace({Label.data(), Label.size()});
  // If any other pass runs nested passes, before() suspends it at that time.
  if (IsNew)
    Entry->second = {{Callbacks.getPassNameForClassName(Label), Label},
                     isAdaptor(Label)};
  return Entry->second;
}

void OptimizerEvents::before(StringRef Label, const Any &Unit) {
  SmallVector<Function *, 4> Functions;
  v1::Reach Reach = functionsOf(Unit, Functions);
  Function *First = Functions.empty() ? nullptr : Functions.front();
  const PassDescription &Pass = lookUp(Label);
  if (!Stack.empty() && !Stack.back().Pass.IsAdaptor)
    Stack.back().Paused = Tracker.suspend();
  Stack.push_back({Pass, First});
  if (Pass.IsAdaptor)
    Tracker.idle(Pass.Name, First);
  else
    Tracker.enter({.Name = Pass.Name, .Reach = Reach, .OnLoop = isLoop(Unit)},
                  Functions);
}

void OptimizerEvents::skipped(StringRef Label, const Any &Unit) {
  if (listsSkipped(Tracker.spec().inquiry().measure()) &&
      !lookUp(Label).IsAdaptor) {
    SmallVector<Function *, 4> Functions;
    v1::Reach Reach = functionsOf(Unit, Functions);
    Tracker.skip(
        {.Name = lookUp(Label).Name, .Reach = Reach, .OnLoop = isLoop(Unit)},
        Functions);
  }
  returnToEnclosing();
}

void OptimizerEvents::after(const Any *Unit) {
  // A CGSCC pass can add functions to its SCC.
  SmallVector<Function *, 4> Functions;
  if (Unit && any_cast<const LazyCallGraph::SCC *>(Unit))
    functionsOf(*Unit, Functions);
  Tracker.leave(Functions);
  if (!Stack.empty())
    Stack.pop_back();
  returnToEnclosing();
}

void OptimizerEvents::returnToEnclosing() {
  if (Stack.empty()) {
    Tracker.idle({"", "ModulePassManager"}, nullptr);
    return;
  }
  const Frame &Top = Stack.back();
  if (Top.Pass.IsAdaptor)
    Tracker.idle(Top.Pass.Name, cast_or_null<Function>(Top.On));
  else
    Tracker.resume(Top.Paused.value_or(Tracker.suspend()));
}

} // namespace passblame
