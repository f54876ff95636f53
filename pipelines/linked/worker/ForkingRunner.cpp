#include "pipelines/linked/worker/ForkingRunner.h"

#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/worker/Run.h"

#include <unistd.h>

namespace passblame {

Child ForkingRunner::start(const v1::RunSpec &Spec) {
  // It would still write to the box.
  awaitEarly();
  Blackbox &Box = *new (&blackboxes().ofRun(++Started)) Blackbox;
  Box.Twin = Spec.twin();
  return {Box, [&](const Socket &Job) {
            limitTime(Task.request().timeout_seconds());
            runTwin(Task.request(), Spec, Parsed, Job);
          }};
}

v1::RunResult ForkingRunner::await(Child Run) {
  ++blackboxes().Awaited;
  v1::RunResult Result, Part;
  for (Child::Event Next; (Next = Run.next(Part)) != Child::Event::End;)
    if (Next == Child::Event::Message) {
      Result.mutable_output()->append(Part.output());
      Part.clear_output();
      Result.MergeFrom(Part);
    }

  Remains Left = Run.reap();
  if (std::optional<std::string> Denied = denial(Left)) {
    Result.Clear();
    Result.set_verdict(v1::VERDICT_INVALID_INPUT);
    Result.set_error(*Denied);
  } else if (!Result.finished() && !Result.verdict()) {
    Result.MergeFrom(autopsy(Left, Task.request()));
  }
  Result.set_executions(Left.Box.At.Execution);
  return Result;
}

v1::RunResult ForkingRunner::awaitEarly() {
  v1::RunResult Result = Early ? await(std::move(*Early)) : v1::RunResult();
  Early.reset();
  return Result;
}

v1::RunResult ForkingRunner::run(const v1::RunSpec &Spec) {
  return await(start(Spec));
}

std::array<v1::RunResult, 2>
ForkingRunner::runBoth(const std::array<v1::RunSpec, 2> &Specs) {
  Child First = start(Specs[0]);
  // A run says little before its end, so the second need not be heard yet.
  if (Task.has_spare_core())
    Early.emplace(start(Specs[1]));
  v1::RunResult Result = await(std::move(First));
  if (hasVerdict(Result))
    return {Result, Result};
  return {std::move(Result), Early ? awaitEarly() : run(Specs[1])};
}

v1::RunResult ForkingRunner::runFresh(const v1::RunSpec &Spec) {
  v1::Reply Ask;
  *Ask.mutable_fresh_run() = Spec;
  v1::RunResult Result;
  if (!Worker.send(Ask) || !Worker.receive(Result))
    _exit(1);
  return Result;
}

} // namespace passblame
