#include "pipelines/linked/worker/Job.h"

#include "pipelines/blame/Blame.h"
#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/drivers/DiscardedTbaa.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/PipelineText.h"
#include "pipelines/linked/drivers/Plugins.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/ThinLto.h"
#include "pipelines/linked/worker/Demangle.h"
#include "pipelines/linked/worker/ForkingRunner.h"
#include "pipelines/linked/worker/InputFacts.h"

#include <random>

using namespace llvm;

namespace passblame {

/// Randomises the order of later allocations. Address randomisation moves only
/// the heap as a whole, but iterating over a set of pointers depends on their
/// order, which holes of random sizes change.
static void scrambleHeap() {
  std::minstd_rand Random(std::random_device{}());
  std::vector<void *> Blocks(20000);
  for (void *&Block : Blocks)
    Block = malloc(16 + Random() % 600);
  std::shuffle(Blocks.begin(), Blocks.end(), Random);
  for (void *Block : ArrayRef(Blocks).drop_back(Blocks.size() / 2))
    free(Block);
}

static Error prepare(const LoadedTask &Work) {
  const v1::Request &Request = Work.Task.request();
  // Plugins declare options, and cannot be opened from inside the sandbox.
  PhaseScope Reading(Phase::ReadingOptions);
  if (Error Failed = loadPlugins(Request))
    return Failed;
  if (Error Failed = enterSandbox(Work.Task, Work.Files))
    return Failed;
  flags().Toolchains.insert(Work.Task.toolchains().begin(),
                            Work.Task.toolchains().end());
  return parseFlags(Request);
}

static Error answer(const LoadedTask &Work, const Socket &Worker,
                    v1::Answer &Answer) {
  const v1::Request &Request = Work.Task.request();
  if (Error Failed = prepare(Work))
    return Failed;
  if (Request.inquiry().list_known_passes()) {
    // Skip a pass that has the name of an option, as a client could not tell
    // the two apart.
    for (const v1::ListedPass &Pass : knownPasses())
      if (!cl::getRegisteredOptions().contains(Pass.pass()))
        *Answer.mutable_report()->add_passes() = Pass;
    return Error::success();
  }
  if (Request.inquiry().list_imports())
    return listImports(Request, *Answer.mutable_report());
  if (Work.Task.has_single_run())
    scrambleHeap();

  Expected<Input> Parsed =
      readInput(Work.Module, Request.module().name(), Request.tool());
  if (!Parsed)
    return Parsed.takeError();
  // It lives until the process ends, as freeing it is slow.
  static auto *Leaked = new Input(std::move(*Parsed));
  Input &Kept = *Leaked;
  Kept.DiscardedTbaa = hasDiscardedTbaa({Work.Module, ""}, *Kept.Module);
  if (!Request.thin_index().empty())
    if (Error Failed = importFunctions(Request, Work.Module, Kept))
      return Failed;

  ForkingRunner Runs(Work.Task, Kept, Worker);
  if (Work.Task.has_single_run()) {
    *Answer.mutable_run() = Runs.run(Work.Task.single_run());
    return Error::success();
  }

  BlameResult Found = blame(Request, gatherFacts(Request, Kept), Runs);
  v1::Reply Piece;
  for (size_t At = 0; At < Found.Output.size(); At += ChunkSize) {
    Piece.set_output(Found.Output.substr(At, ChunkSize));
    Worker.send(Piece);
  }
  Answer = std::move(Found.Answer);
  demangleNames(*Answer.mutable_report()->mutable_findings());
  if (Request.inquiry().has_explain_change())
    demangleNames(*Answer.mutable_report()->mutable_changes());
  // Without the sandbox, the answer may depend on files of this machine.
  Answer.set_reusable(Answer.reusable() && !Work.Task.no_sandbox());
  return Error::success();
}

void doJob(const LoadedTask &Work, const Socket &Worker) {
  installCrashHandlers();
  v1::Reply Last;
  v1::Answer &Answer = *Last.mutable_answer();
  if (Error Failed = answer(Work, Worker, Answer))
    setReason(*Answer.mutable_report(), reasonOf(std::move(Failed)));
  Worker.send(Last);
}

} // namespace passblame
