// The pass plugin that passblame-launch gives to clang and lld. It adds no
// pass, so the compiler's output stays the same.

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/PassUnits.h"
#include "pipelines/linked/verify/ChangeVerifier.h"
#include "support/PluginSignals.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/Signals.h"

#include <unistd.h>

using namespace llvm;

namespace passblame {
namespace {

/// Watches the pipeline of one module.
class Watcher final : ChangeVerifier {
public:
  explicit Watcher(int Launcher) : Launcher(Launcher) {}

  /// No callback marks the end of a pipeline. But the callbacks, which own this
  /// object, are destroyed then, and the module is still there.
  ~Watcher() override {
    if (!M)
      return;
    // Stamps miss changes deep inside metadata, and changes to a function that
    // no later pass visits.
    if (verifyModule(*M))
      raiseAlarm();
    send(PluginSignal::Verified);
  }

  void before(StringRef Label, const Any &Unit) {
    if (const auto *Whole = any_cast<const Module *>(&Unit); Whole && !M) {
      M = const_cast<Module *>(*Whole);
      send(PluginSignal::Started);
      start(*M);
    }
    Frame &Top = Stack.emplace_back();
    Top.IsWatched = M && !isAdaptor(Label);
    if (!Top.IsWatched)
      return;
    addFunctionsOf(Unit);
    beforePass(Top.Reach);
  }

  /// \p Unit is null when the pass has deleted it.
  void after(const Any *Unit) {
    if (Stack.back().IsWatched) {
      // A CGSCC pass can add functions to its SCC.
      if (Unit && Stack.back().Reach == v1::REACH_CALL_GRAPH)
        addFunctionsOf(*Unit);
      afterPass(Stack.back().Reach);
    }
    Stack.pop_back();
  }

private:
  struct Frame {
    bool IsWatched = false;
    v1::Reach Reach = v1::REACH_MODULE;
    /// A pass may delete its loop or function, so these are noted beforehand.
    SmallVector<WeakVH, 1> Functions;
  };

  void addFunctionsOf(const Any &Unit) {
    SmallVector<Function *, 4> Functions;
    Frame &Top = Stack.back();
    Top.Reach = functionsOf(Unit, Functions);
    for (Function *F : Functions)
      if (!is_contained(Top.Functions, F))
        Top.Functions.emplace_back(F);
  }

  void forEachInReach(Visitor Visit) const override {
    if (Stack.back().Reach == v1::REACH_MODULE)
      for (Function &F : *M)
        Visit(F);
    for (Value *Member : Stack.back().Functions)
      if (Member && cast<Function>(Member)->getParent())
        Visit(*cast<Function>(Member));
  }

  bool mustBeValid(const Function *) const override { return true; }

  void suspect(const Function *F) override {
    if (F ? verifyFunction(*F) : verifyModule(*M))
      raiseAlarm();
    send(PluginSignal::Printed);
  }

  /// The launcher runs the command again without the plugin, so there is no
  /// need to go on.
  [[noreturn]] void raiseAlarm() const {
    std::string Alarm =
        static_cast<char>(PluginSignal::Alarm) + M->getModuleIdentifier();
    std::ignore = write(Launcher, Alarm.c_str(), Alarm.size() + 1);
    // This removes the output that the compiler has begun.
    sys::RunInterruptHandlers();
    _exit(1);
  }

  void send(PluginSignal Signal) const {
    std::ignore = write(Launcher, &Signal, 1);
  }

  const int Launcher;
  Module *M = nullptr;
  SmallVector<Frame, 8> Stack;
};

} // namespace

static void watch(PassBuilder &Builder) {
  PassInstrumentationCallbacks *Callbacks =
      Builder.getPassInstrumentationCallbacks();
  int Launcher = 0;
  if (!Callbacks ||
      StringRef(std::getenv(SignalVariable)).getAsInteger(10, Launcher))
    return;
  auto Shared = std::make_shared<Watcher>(Launcher);
  Callbacks->registerBeforeNonSkippedPassCallback(
      [Shared](StringRef Label, const Any &Unit) {
        Shared->before(Label, Unit);
      });
  Callbacks->registerAfterPassCallback(
      [Shared](StringRef, const Any &Unit, const auto &) {
        Shared->after(&Unit);
      });
  Callbacks->registerAfterPassInvalidatedCallback(
      [Shared](StringRef, const auto &) { Shared->after(nullptr); });
}

} // namespace passblame

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "passblame", PASSBLAME_VERSION,
          passblame::watch};
}
