#include "pipelines/linked/listeners/Checks.h"

namespace passblame {
namespace {

class ExtractModule final : public Listener {
public:
  explicit ExtractModule(Timeline &Events) : Events(Events) {}

  void before(const Execution &Next) override {
    if (Next.Ordinal < Events.spec().inquiry().module_before())
      return;
    std::string Text;
    llvm::raw_string_ostream Stream(Text);
    // The order of a value's uses can change what a pass does.
    Events.module().print(Stream, nullptr, /*ShouldPreserveUseListOrder=*/true);
    Events.reportOutput(Text);
    Events.finish();
  }

private:
  Timeline &Events;
};

} // namespace

std::unique_ptr<Listener> extractModule(Timeline &Events) {
  return std::make_unique<ExtractModule>(Events);
}

} // namespace passblame
