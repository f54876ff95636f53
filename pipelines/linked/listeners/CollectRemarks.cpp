// Collects what the two vectorisers say about their work.

#include "pipelines/linked/Text.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/MeasuringListener.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace passblame {

static bool isVectorizer(StringRef Pass) {
  return Pass == "loop-vectorize" || Pass == "slp-vectorizer";
}

namespace {

/// Passes all other diagnostics on.
class RemarkHandler final : public DiagnosticHandler {
public:
  RemarkHandler(LLVMContext &Context, v1::Measurement &Into)
      : Into(Into), Next(Context.getDiagnosticHandler()) {}

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return isVectorizer(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return isVectorizer(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return isVectorizer(Pass);
  }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    const auto *Said = dyn_cast<DiagnosticInfoIROptimization>(&Info);
    if (!Said || !isVectorizer(Said->getPassName()))
      return Next->handleDiagnostics(Info);
    v1::Measurement::Remark &Remark = *Into.add_remarks();
    Remark.set_function(nameOf(Said->getFunction()));
    Remark.set_is_on_loop(Said->getPassName() == "loop-vectorize");
    // A loop that is only interleaved has a remark of this kind too.
    Remark.set_is_success(Said->isPassed() &&
                          Said->getRemarkName() != "Interleaved");
    Remark.set_text(toUtf8(Said->getMsg()));
    if (DiagnosticLocation At = Said->getLocation(); At.isValid())
      Remark.set_source(formatv("{0}:{1}", At.getLine(), At.getColumn()));
    return true;
  }

private:
  v1::Measurement &Into;
  std::unique_ptr<DiagnosticHandler> Next;
};

class CollectRemarks final : public MeasuringListener {
public:
  using MeasuringListener::MeasuringListener;

  void beginStage() override {
    LLVMContext &Context = Tracker.module().getContext();
    Context.setDiagnosticHandler(
        std::make_unique<RemarkHandler>(Context, Taken));
  }
};

} // namespace

std::unique_ptr<Listener> collectRemarks(PassTracker &Tracker) {
  return std::make_unique<CollectRemarks>(Tracker);
}

} // namespace passblame
