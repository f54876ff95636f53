// Further runs that look closely at one place, with the dumps that LLVM can
// print. Each file in this folder answers one kind of RunSpec.

#ifndef PASSBLAME_PIPELINES_STOCK_REPLAYS_REPLAYS_H
#define PASSBLAME_PIPELINES_STOCK_REPLAYS_REPLAYS_H

#include "pipelines/stock/Compilation.h"

namespace passblame {

/// One form of a job's module, which can be compiled again and again.
struct Replayer {
  Job &Work;
  Twins &Forms;
  v1::RunSpec::Variant Variant;

  std::unique_ptr<Compilation> compile(const Watch &How) const {
    return std::make_unique<Compilation>(Work, Forms, Variant, How);
  }
};

/// The whole module on both sides of one execution. Either may be missing.
struct Surroundings {
  std::unique_ptr<Compilation> Run;
  std::string Before, After;
};
/// Runs up to the end of \p Site, unless \p How stops earlier.
Surroundings dumpAround(const Replayer &Replay, const v1::Finding &Site,
                        const Watch &How = {});

/// Returns the module that \p Site gets, or for a pass of the code generator,
/// the module that that gets. Empty if LLVM prints none.
std::string moduleFor(const Replayer &Replay, const v1::Finding &Site);

/// Returns the diff of \p Function, or of the whole module for the empty name.
std::string diffFunction(const Surroundings &Dumps,
                         const std::string &Function);
/// The functions whose text differs.
std::vector<std::string> changedFunctions(const Surroundings &Dumps);

/// Repeats a crash, a hang or a lack of memory, and verifies the module that
/// the pass gets. With \p SkipsPass, it stops as the pass starts.
v1::RunResult repeatCrash(const Replayer &Replay, const v1::Finding &Crash,
                          bool SkipsPass);

/// Finds the execution that gets a valid module and leaves a broken one.
v1::RunResult findBrokenIR(const Replayer &Replay, const v1::Failure &Alarm);

/// Finds which of the passes between two machine verifiers is guilty.
v1::RunResult findBrokenMachineCode(const Replayer &Replay,
                                    const v1::Failure &Alarm);

v1::RunResult answerInquiry(const Replayer &Replay, const v1::RunSpec &Spec);

/// Such as rustc's list of sources, and its metadata.
bool isSideOutput(const std::filesystem::path &File);

/// Returns the result of a run that has succeeded, with what \p Wanted asks of
/// its output.
v1::RunResult resultOf(const Compilation &Run,
                       const v1::RunSpec::Recording &Wanted);

inline v1::RunResult endedBy(v1::Reason Why) {
  v1::RunResult Result;
  *Result.mutable_reason() = std::move(Why);
  return Result;
}

} // namespace passblame

#endif
