#include "pipelines/linked/worker/Supervisor.h"

#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/worker/Child.h"
#include "support/process/WorkerProcess.h"
#include "support/text/Reasons.h"

#include <chrono>
#include <csignal>
#include <unistd.h>

namespace passblame {

using Clock = std::chrono::steady_clock;
static constexpr std::chrono::milliseconds ProgressPeriod(200);

/// The job leads a process group, which its runs cannot leave.
static volatile pid_t JobGroup;

static void killJob() {
  if (JobGroup > 0)
    kill(-JobGroup, SIGKILL);
}

void shutDown(int) {
  killJob();
  _exit(0);
}

static void sendOrShutDown(const Socket &Daemon, const v1::Reply &Message) {
  if (!Daemon.send(Message))
    shutDown();
}

/// A fork inherits the address layout, so this executes the worker anew.
static v1::RunResult runFresh(const LoadedTask &Work, const v1::RunSpec &Spec,
                              const Socket &Daemon) {
  WorkerProcess Fresh({"/proc/self/exe"});
  v1::Task Task = Work.Task;
  *Task.mutable_single_run() = Spec;
  Fresh.socket().send(Task);
  Fresh.socket().sendBytes(Work.Module);
  for (const v1::File &File : Task.request().side_files())
    Fresh.socket().sendBytes(Work.Files.at(File.name()));

  v1::Reply Reply;
  while (Fresh.socket().receive(Reply) && Reply.has_progress()) {
    Reply.mutable_progress()->set_run(sharedRecords().AwaitedRun);
    sendOrShutDown(Daemon, Reply);
  }
  if (Reply.answer().has_run())
    return Reply.answer().run();
  v1::RunResult Failed;
  *Failed.mutable_reason() = makeReason(v1::REASON_FRESH_RUN_FAILS,
                                        {{"detail", Fresh.toolchain().error()}},
                                        Reply.answer().report().reason());
  return Failed;
}

static v1::Answer rejection(const v1::Reason &Why) {
  v1::Answer Answer;
  setReason(*Answer.mutable_report(), Why);
  return Answer;
}

v1::Answer supervise(const LoadedTask &Work, const Socket &Daemon) {
  const v1::Request &Request = Work.Task.request();
  SharedRecords &Records = *new (&sharedRecords()) SharedRecords;
  Child Job(Records.Job, [&](const Socket &Worker) {
    setpgid(0, 0);
    signal(SIGTERM, SIG_DFL);
    doJob(Work, Worker);
  });
  JobGroup = Job.pid();
  // A job that sends only half a message must not block the worker forever.
  Job.socket().setTimeout(30);

  // CPU limits do not end a job that sleeps. Leave room for a busy machine.
  const std::chrono::duration<double> MaxStandstill(
      10 * Request.timeout_seconds() + 10);
  Clock::time_point LastReported = Clock::now(), LastMoved = LastReported;
  std::pair<uint32_t, uint32_t> Position;
  std::optional<v1::Answer> Answer;
  v1::Reply Message;
  while (!Answer) {
    Child::Event Next = Job.next(Message, ProgressPeriod.count());
    if (Next == Child::Event::End)
      break;
    if (Next == Child::Event::Message) {
      if (Message.has_answer())
        Answer = std::move(*Message.mutable_answer());
      else if (Message.has_output())
        sendOrShutDown(Daemon, Message);
      else if (Message.has_fresh_run() && !Work.Task.has_single_run())
        Job.socket().send(runFresh(Work, Message.fresh_run(), Daemon));
      LastMoved = Clock::now();
    }

    Clock::time_point Now = Clock::now();
    if (Now - LastReported < ProgressPeriod)
      continue;
    LastReported = Now;
    uint32_t Run = Records.AwaitedRun;
    const CrashRecord &Record = Records.ofRun(Run);
    *Message.mutable_progress() = Record.progress();
    Message.mutable_progress()->set_run(Run);
    sendOrShutDown(Daemon, Message);
    auto Previous = std::exchange(Position, {Run, Record.Boundary});
    if (Position != Previous)
      LastMoved = Now;
    else if (Now - LastMoved > MaxStandstill)
      Answer = rejection(makeReason(
          v1::REASON_STALLED, {{"pass", Message.progress().pass_label()}}));
  }

  // If the job is already exiting, the kill does not change its exit status.
  killJob();
  ChildExit Exit = Job.reap();
  JobGroup = 0;
  if (std::optional<v1::Reason> Denied = sandboxDenial(Exit))
    return rejection(*Denied);
  if (Answer)
    return std::move(*Answer);
  v1::RunResult Analysis = analyzeExit(Exit, Request);
  return rejection(Analysis.has_reason() ? Analysis.reason()
                                         : makeReason(v1::REASON_JOB_LOST));
}

} // namespace passblame
