#include "client/searches/Reduce.h"

#include "client/base/Files.h"
#include "client/searches/repro/PassList.h"
#include "support/Sha256.h"
#include "support/process/Socket.h"

#include <cstring>
#include <fmt/format.h>
#include <poll.h>

namespace passblame {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

Reducer::Reducer(Workshop &Shop, Case Start, double BudgetSeconds)
    : Shop(Shop), Best(std::move(Start)),
      Deadline(Clock::now() + std::chrono::duration<double>(BudgetSeconds)) {}

bool Reducer::shouldStop() {
  if (wasInterrupted())
    CutShort = "it was interrupted";
  else if (Clock::now() > Deadline)
    CutShort = "its time was up; --budget gives it more";
  return !CutShort.empty();
}

absl::StatusOr<bool> Reducer::accept(const Case &Candidate) {
  // llvm-reduce names each candidate in its first line.
  std::string_view Content = Candidate.Input;
  if (Content.starts_with("; ModuleID"))
    Content.remove_prefix(std::min(Content.find('\n'), Content.size()));
  auto [Known, IsNew] = Verdicts.try_emplace(
      Sha256().add(Candidate.Shape.pipeline()).add(Content).hex());
  if (IsNew) {
    ASSIGN_OR_RETURN(Known->second, Shop.findAgain(Candidate));
  }
  if (Known->second) {
    Best = Candidate;
    Found = Known->second;
  }
  Shop.Progress.show(
      fmt::format("reducing: {} left after {}",
                  count(std::ranges::count(Best.Input, '\n'), "line", "lines"),
                  count(Verdicts.size(), "test", "tests")));
  return Known->second.has_value();
}

absl::Status Reducer::reducePipeline() {
  if (Best.Shape.pipeline().empty() ||
      Best.Shape.form() == v1::Reproducer::FORM_ALONE)
    return absl::OkStatus();
  v1::Inquiry Asked;
  Asked.set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, Shop.ask(Best, Asked));
  std::vector<NestedPass> Kept = nestedPasses(Listed.Report);
  auto Try = [&](std::vector<NestedPass> Fewer) -> absl::StatusOr<bool> {
    Case Candidate = Best;
    Candidate.Shape.set_pipeline(pipelineOf(Fewer));
    if (Fewer.size() == 1)
      Candidate.Shape.set_form(v1::Reproducer::FORM_ALONE);
    ASSIGN_OR_RETURN(bool StillFails, accept(Candidate));
    if (StillFails)
      Kept = std::move(Fewer);
    return StillFails;
  };

  // Drops ever smaller runs of passes, and single ones until none will go.
  for (size_t Run = Kept.size() / 2; Run > 0 && !shouldStop();) {
    size_t Before = Kept.size();
    for (size_t End = Before; End > 0 && Kept.size() > 1 && !shouldStop();) {
      size_t Begin = End - std::min(Run, End);
      std::vector<NestedPass> Fewer = Kept;
      Fewer.erase(Fewer.begin() + static_cast<ptrdiff_t>(Begin),
                  Fewer.begin() + static_cast<ptrdiff_t>(End));
      if (!Fewer.empty())
        RETURN_IF_ERROR(Try(std::move(Fewer)).status());
      End = Begin;
    }
    if (Run == 1)
      RETURN_IF_ERROR(Try(plainlyNested(Kept)).status());
    if (Run > 1 || Kept.size() == Before)
      Run /= 2;
  }
  return absl::OkStatus();
}

std::filesystem::path reduceTestProgram() {
  return fs::read_symlink("/proc/self/exe")
      .replace_filename("passblame-reduce-test");
}

/// The helper sends a candidate, and is told whether it still fails.
absl::Status Reducer::answerTest(const Socket &Helper) {
  std::string Header, Content;
  uint32_t Size = 0;
  // If it is gone, so is llvm-reduce, whose status says why.
  if (!Helper.receiveBytes(Header, sizeof Size))
    return absl::OkStatus();
  std::memcpy(&Size, Header.data(), sizeof Size);
  if (!Helper.receiveBytes(Content, Size))
    return absl::OkStatus();
  Case Candidate{Best.Shape};
  Candidate.setInput(std::move(Content), Best.isMachineIR());
  ASSIGN_OR_RETURN(bool StillFails, accept(Candidate));
  Helper.sendBytes(StillFails ? "y" : "n");
  return absl::OkStatus();
}

absl::Status Reducer::reduceModule() {
  if (shouldStop())
    return absl::OkStatus();
  Scratch In;
  RETURN_IF_ERROR(writeContent(In.path() / Best.inputName(), Best.Input));
  std::string Option;
  if (Best.isMachineIR())
    Option = shellQuote("-mtriple=" + Shop.Given.Report.target());
  // One of its steps runs optimiser passes, which may be the ones that die.
  else if (!Shop.Given.Finding.stack().empty())
    Option = "--skip-delta-passes=ir-passes";
  auto [Helper, HelpersEnd] = Socket::pair();
  Helper.setPatience(10);
  Process Running = Shop.start(
      fmt::format("exec llvm-reduce --test {} {} {} -o reduced",
                  shellQuote(reduceTestProgram()), Option, Best.inputName()),
      In, HelpersEnd.fd());

  // It tests one candidate at a time, and keeps each that passes. So the last
  // of those is its best, however it ends.
  std::optional<int> Status;
  while (!shouldStop() && !(Status = Running.status(0))) {
    pollfd Source = {Helper.fd(), POLLIN, 0};
    if (poll(&Source, 1, 20) > 0)
      RETURN_IF_ERROR(answerTest(Helper));
  }
  if (!Found && CutShort.empty())
    CutShort = "llvm-reduce could not start on it: " + Running.log();
  else if (Status.value_or(0) != 0)
    CutShort =
        fmt::format("llvm-reduce itself failed, with status {}", *Status);
  return absl::OkStatus();
}

} // namespace passblame
