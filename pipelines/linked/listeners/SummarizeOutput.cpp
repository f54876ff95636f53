// Hashes the output, function by function.

#include "pipelines/blame/LineReaders.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/ObjectParts.h"
#include "pipelines/linked/listeners/TrackedCode.h"

#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace passblame {
namespace {

class SummarizeOutput final : public Listener {
public:
  explicit SummarizeOutput(PassTracker &Tracker) : Tracker(Tracker) {}

  void before(const Execution &Next) override {
    Last = Next;
    if (Next.Emits && Tracker.spec().variant().writes_assembly())
      Tracker.forEachInReach([&](Function &F) {
        if (const MachineFunction *MF = Tracker.machineCode(F))
          (*Part.mutable_machine_hashes())[nameOf(F)] = fingerprint(*MF);
      });
    if (!Next.OnMachineCode && readsLines(Next.Name.Pass))
      if (v1::Finding Site = Tracker.site(Next); Site.stage() == v1::TOOL_OPT)
        *Part.add_line_readers() = std::move(Site);
  }

  void wroteObject(StringRef Object) override {
    *Part.mutable_object_writer() = Tracker.site(Last);
    for (const ObjectPart &Each : splitObject(Object, Tracker.module())) {
      (*Part.mutable_output_hashes())[Each.Function] = Each.Hash;
      if (Each.IsExact)
        Part.add_exact_parts(Each.Function);
      if (is_contained(Tracker.spec().record().output_listings(),
                       Each.Function))
        (*Part.mutable_output_listings())[Each.Function].set_text(
            toUtf8(disassemble(Each, Tracker.module())));
    }
  }

  void endStage(const Assembly *Output) override {
    if (Tracker.site(Last).stage() == v1::TOOL_OPT)
      Part.set_optimizer_executions(Last.Ordinal);
    if (!Tracker.isLastStage())
      return;
    auto &Hashes = *Part.mutable_output_hashes();
    if (Output) {
      for (const auto &[Name, Text] : *Output) {
        Hashes[Name] = xxh3_64bits(Text);
        if (is_contained(Tracker.spec().record().output_listings(), Name))
          (*Part.mutable_output_listings())[Name].set_text(toUtf8(Text));
      }
    } else if (!Part.has_object_writer()) {
      Hashes[""] = TrackedCode(Tracker, "").fingerprint();
      for (const Function &F : Tracker.module())
        if (!F.isDeclaration())
          Hashes[nameOf(F)] = TrackedCode(Tracker, nameOf(F)).fingerprint();
    }
    Tracker.report(Part);
  }

private:
  PassTracker &Tracker;
  Execution Last;
  v1::RunResult Part;
};

} // namespace

std::unique_ptr<Listener> summarizeOutput(PassTracker &Tracker) {
  return std::make_unique<SummarizeOutput>(Tracker);
}

} // namespace passblame
