// passblame-worker: initialises one LLVM, then forks a job for each task that
// arrives on the socket from the daemon.

#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/worker/HugePages.h"
#include "pipelines/linked/worker/Run.h"
#include "pipelines/linked/worker/Supervisor.h"
#include "pipelines/linked/worker/ToolchainInfo.h"
#include "proto/Protocol.h"

#include "llvm/Support/raw_ostream.h"

#include <csignal>

using namespace passblame;

static bool receive(const Socket &Daemon, LoadedTask &Work) {
  if (!Daemon.receive(Work.Task))
    return false;
  const v1::Request &Request = Work.Task.request();
  if (!Daemon.receiveBytes(Work.Module, Request.module().size()))
    return false;
  for (const v1::File &File : Request.side_files())
    if (!Daemon.receiveBytes(Work.Files[File.name()], File.size()))
      return false;
  return true;
}

int main() {
  signal(SIGTERM, shutDown);
  initializeLlvm();
  prepareCrashHandlers();
  prepareSandbox();

  Socket Daemon(Socket::Inherited);
  v1::Reply Message;
  *Message.mutable_hello() = describeToolchain();
  Message.set_protocol(PASSBLAME_PROTOCOL);
  if (!Daemon.send(Message)) {
    llvm::errs() << "This is passblame's worker for LLVM "
                 << Message.hello().version()
                 << ". passblame and passblamed start it themselves.\n";
    return 2;
  }

  // Moving LLVM to huge pages costs about as much as it saves in this many
  // jobs.
  constexpr uint64_t JobsOfABusyWorker = 3;
  for (uint64_t Done = 0;; ++Done) {
    if (Done == JobsOfABusyWorker)
      moveLlvmToHugePages();
    LoadedTask Work;
    if (!receive(Daemon, Work))
      shutDown();
    *Message.mutable_answer() = supervise(Work, Daemon);
    Daemon.send(Message);
  }
}
