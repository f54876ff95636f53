// Prints the module before a chosen execution, and ends the run.

#include "pipelines/linked/listeners/Listeners.h"

namespace passblame {
namespace {

class ExtractModule final : public Listener {
public:
  explicit ExtractModule(PassTracker &Tracker) : Tracker(Tracker) {}

  void before(const Execution &Next) override {
    if (Next.Ordinal < Tracker.spec().inquiry().module_before())
      return;
    std::string Text;
    llvm::raw_string_ostream Stream(Text);
    // The order of a value's uses can change what a pass does.
    Tracker.module().print(Stream, nullptr,
                           /*ShouldPreserveUseListOrder=*/true);
    Tracker.reportOutput(Text);
    Tracker.finish();
  }

private:
  PassTracker &Tracker;
};

} // namespace

std::unique_ptr<Listener> extractModule(PassTracker &Tracker) {
  return std::make_unique<ExtractModule>(Tracker);
}

} // namespace passblame
