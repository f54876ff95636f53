#include "pipelines/linked/worker/ForkingRunner.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/compare/Outputs.h"
#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/drivers/SideFiles.h"
#include "pipelines/linked/worker/Run.h"

#include <unistd.h>

namespace passblame {

Child ForkingRunner::start(const v1::RunSpec &Spec) {
  // A run that is still alive would keep writing to its crash record.
  awaitSecondRun();
  CrashRecord &Record = *new (&sharedRecords().ofRun(++Started)) CrashRecord;
  Record.Twin = Spec.variant().twin();
  return {Record, [&](const Socket &Job) {
            limitTime(Task.request().timeout_seconds());
            runTwin(Task.request(), Spec, Parsed, Job);
          }};
}

v1::RunResult ForkingRunner::await(Child Run) {
  ++sharedRecords().AwaitedRun;
  v1::RunResult Result, Part;
  while (Run.receive(Part)) {
    Result.mutable_output()->append(Part.output());
    Part.clear_output();
    Result.MergeFrom(Part);
  }

  ChildExit Exit = Run.reap();
  if (std::optional<v1::Reason> Denied = sandboxDenial(Exit)) {
    Result.Clear();
    *Result.mutable_reason() = *Denied;
  } else if (!Result.finished() && !Result.has_reason()) {
    Result.MergeFrom(analyzeExit(Exit, Task.request()));
  }
  Result.set_executions(Exit.Record.At.Execution);
  return Result;
}

v1::RunResult ForkingRunner::awaitSecondRun() {
  v1::RunResult Result =
      SecondRun ? await(std::move(*SecondRun)) : v1::RunResult();
  SecondRun.reset();
  return Result;
}

v1::RunResult ForkingRunner::run(const v1::RunSpec &Spec) {
  return await(start(Spec));
}

std::array<v1::RunResult, 2>
ForkingRunner::runBoth(const std::array<v1::RunSpec, 2> &Specs) {
  Child First = start(Specs[0]);
  // A run sends little before it ends, so the second can run while only the
  // first one's messages are read.
  if (Task.has_spare_core())
    SecondRun.emplace(start(Specs[1]));
  v1::RunResult Result = await(std::move(First));
  if (isRejected(Result))
    return {Result, Result};
  return {std::move(Result), SecondRun ? awaitSecondRun() : run(Specs[1])};
}

v1::RunResult ForkingRunner::runFresh(const v1::RunSpec &Spec) {
  v1::Reply Message;
  *Message.mutable_fresh_run() = Spec;
  v1::RunResult Result;
  if (!Worker.send(Message) || !Worker.receive(Result))
    _exit(1);
  return Result;
}

Runner::OutputComparison
ForkingRunner::compareWithFile(const std::string &Name,
                               const std::string &Output) {
  llvm::MemoryBufferRef File = sideFile(Name).value_or(llvm::MemoryBufferRef());
  llvm::Expected<std::string> Part = firstDifference(File.getBuffer(), Output);
  if (!Part)
    return {.Error = toUtf8(toString(Part.takeError()))};
  return {.FirstDifference = toUtf8(*Part)};
}

} // namespace passblame
