// passblame-stock PATH: a worker for the compiler at PATH. It answers the tasks
// that arrive on the socket from the service, and has no LLVM of its own.

#include "pipelines/stock/Modules.h"
#include "pipelines/stock/worker/Answer.h"
#include "proto/Protocol.h"
#include "support/process/Interruption.h"
#include "support/process/Socket.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"

#include <csignal>
#include <fstream>
#include <future>

using namespace passblame;

/// If the service is gone, this ends the compiler and removes the job's files.
static void sendOrEnd(const Socket &Service, const v1::Reply &Message) {
  if (Service.send(Message))
    return;
  raise(SIGTERM);
  while (true)
    pause();
}

static bool receiveFile(const Socket &Service, uint64_t Size,
                        const std::filesystem::path &Path) {
  std::ofstream File(Path, std::ios::binary);
  for (std::string Chunk; Size > 0; Size -= Chunk.size()) {
    if (!Service.receiveBytes(Chunk, std::min<uint64_t>(Size, ChunkSize)))
      throw std::system_error(EPIPE, std::system_category(),
                              "the task is cut off");
    File << Chunk;
  }
  return File.flush().good();
}

/// Sends progress a few times a second, as the service expects.
static BlameResult answerWithProgress(Job &Work, const Socket &Service) {
  auto Result = std::async(std::launch::async, answer, std::ref(Work));
  v1::Reply Message;
  while (Result.wait_for(std::chrono::milliseconds(200)) !=
         std::future_status::ready) {
    *Message.mutable_progress() = Work.progress();
    sendOrEnd(Service, Message);
  }
  return Result.get();
}

static BlameResult doTask(const v1::Task &Task, const Toolchain &Tools,
                          const Socket &Service) {
  Job Work(Task, Tools);
  bool IsWritten =
      receiveFile(Service, Task.request().module().size(), Work.module());
  for (const v1::File &File : Task.request().side_files())
    IsWritten &= receiveFile(Service, File.size(), Work.sideFile(File.name()));
  if (!IsWritten)
    throw std::system_error(errno, std::system_category(),
                            "cannot write a temporary file");
  return answerWithProgress(Work, Service);
}

static v1::Reason reasonOf(const std::system_error &Failure) {
  bool LacksLandlock =
      Failure.code().value() == ENOSYS || Failure.code().value() == EOPNOTSUPP;
  return makeReason(LacksLandlock ? v1::REASON_NO_LANDLOCK : v1::REASON_NOT_RUN,
                    {{"detail", escapeIfBinary(Failure.what())}});
}

static void serve(const Toolchain &Tools, const Socket &Service) {
  for (v1::Task Task; Service.receive(Task);) {
    BlameResult Result;
    bool HasFailed = false;
    try {
      Result = doTask(Task, Tools, Service);
    } catch (const std::system_error &Failure) {
      setReason(*Result.Answer.mutable_report(), reasonOf(Failure));
      HasFailed = true;
    }
    v1::Reply Message;
    for (size_t At = 0; At < Result.Output.size(); At += ChunkSize) {
      Message.set_output(Result.Output.substr(At, ChunkSize));
      sendOrEnd(Service, Message);
    }
    *Message.mutable_answer() = std::move(Result.Answer);
    sendOrEnd(Service, Message);
    // Some of the task's files may still be on their way.
    if (HasFailed)
      return;
  }
}

int main(int Count, char **Arguments) {
  if (Count == 4 && Arguments[1] == std::string_view("--verify"))
    return verifyWithLibrary(Arguments[2], Arguments[3]);
  handleInterruptions();
  Socket Service(Socket::Inherited);
  Toolchain Tools;
  absl::Status Opened = Tools.open(Count == 2 ? Arguments[1] : "");
  v1::Reply Message;
  *Message.mutable_hello() = Tools.describe();
  Message.mutable_hello()->set_error(
      escapeIfBinary(std::string(Opened.message())));
  Message.set_protocol(PASSBLAME_PROTOCOL);
  if (Count != 2 || !Service.send(Message)) {
    std::fputs("This is passblame's worker for any compiler. passblame and "
               "passblamed start it themselves.\n",
               stderr);
    return 2;
  }
  if (Opened.ok())
    serve(Tools, Service);
}
