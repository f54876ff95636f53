// Measures or prints the functions that a run ends with.

#include "pipelines/linked/compare/Listing.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/MeasuringListener.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Mangler.h"
#include "llvm/Object/SymbolSize.h"

using namespace llvm;

namespace passblame {
namespace {

class MeasureOutput final : public MeasuringListener {
public:
  using MeasuringListener::MeasuringListener;

  void wroteObject(StringRef Bytes) override {
    auto Object = expectedToOptional(
        object::ObjectFile::createObjectFile({Bytes, "object"}));
    if (!Object)
      return;
    StringMap<uint64_t> BySymbol;
    for (const auto &[Symbol, Size] : object::computeSymbolSizes(**Object))
      BySymbol[expectedToOptional(Symbol.getName()).value_or("")] = Size;
    Mangler Symbols;
    for (const Function &F : Tracker.module()) {
      SmallString<64> Symbol;
      Symbols.getNameWithPrefix(Symbol, &F, /*CannotUsePrivateLabel=*/false);
      if (!F.isDeclarationForLinker() && BySymbol.contains(Symbol))
        (*Taken.mutable_sizes())[nameOf(F)] = BySymbol[Symbol];
    }
    Taken.set_is_in_bytes(true);
  }

  void endStage(const Assembly *) override {
    if (Tracker.generatesCode())
      return;
    const v1::Measuring &Wanted = wanted();
    for (const Function &F : Tracker.module()) {
      if (F.isDeclaration())
        continue;
      (*Taken.mutable_sizes())[nameOf(F)] = F.getInstructionCount();
      if (Wanted.lists() &&
          (Wanted.function().empty() || Wanted.function() == nameOf(F)))
        *Taken.mutable_listing() += list(F, Debug::Hidden).text();
    }
  }
};

} // namespace

std::unique_ptr<Listener> measureOutput(PassTracker &Tracker) {
  return std::make_unique<MeasureOutput>(Tracker);
}

} // namespace passblame
