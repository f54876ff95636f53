#include "pipelines/Text.h"
#include "pipelines/checks/Checks.h"
#include "pipelines/checks/Subject.h"

#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace passblame {
namespace {

class SummarizeOutput final : public Listener {
public:
  explicit SummarizeOutput(Timeline &Events) : Events(Events) {}

  void endStage(const Assembly *Output) override {
    if (!Events.isLastStage())
      return;
    v1::RunResult Part;
    auto &Finals = *Part.mutable_finals();
    if (Output) {
      for (const auto &[Name, Text] : *Output) {
        Finals[Name] = xxh3_64bits(Text);
        if (is_contained(Events.spec().final_listings(), Name))
          (*Part.mutable_final_listings())[Name].set_text(toUtf8(Text));
      }
    } else {
      Finals[""] = Subject(Events, "").fingerprint();
      for (const Function &F : Events.module())
        if (!F.isDeclaration())
          Finals[nameOf(F)] = Subject(Events, nameOf(F)).fingerprint();
    }
    Events.report(Part);
  }

private:
  Timeline &Events;
};

} // namespace

std::unique_ptr<Listener> summarizeOutput(Timeline &Events) {
  return std::make_unique<SummarizeOutput>(Events);
}

} // namespace passblame
