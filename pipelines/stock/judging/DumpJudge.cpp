#include "pipelines/stock/judging/DumpJudge.h"

#include "pipelines/blame/Runner.h"
#include "support/process/OwnFolder.h"
#include "support/text/Reasons.h"
#include "support/text/Views.h"

#include <absl/strings/numbers.h>
#include <re2/re2.h>

namespace passblame {

static v1::RunResult notJudged(const std::string &Detail,
                               const v1::Reason &Cause = {}) {
  return endedBy(
      makeReason(v1::REASON_DUMPS_NOT_JUDGED, {{"detail", Detail}}, Cause));
}

static int majorVersion(const Job &Work) {
  int Major = 0;
  std::string Version(before(Work.Tools.describe().version(), "."));
  return absl::SimpleAtoi(Version, &Major) ? Major : 0;
}

/// LLVM reads the IR of earlier versions, and often that of the next. So this
/// is the oldest worker that is not older than the compiler, or else the
/// newest.
static std::string findWorker(int Major) {
  std::map<int, std::string> Workers;
  for (const auto &Entry : std::filesystem::directory_iterator(ownFolder())) {
    std::string Name = Entry.path().filename();
    if (int Own = 0; Name.starts_with("passblame-worker-") &&
                     absl::SimpleAtoi(Name.substr(Name.rfind('-') + 1), &Own))
      Workers[Own] = Entry.path();
  }
  if (Workers.empty())
    return "";
  auto Found = Workers.lower_bound(Major);
  return Found == Workers.end() ? Workers.rbegin()->second : Found->second;
}

/// Rewrites the common spellings that no worker reads: the short form of LLVM
/// 23 for a target's memory, and the `inrange` of LLVM 18, which is not
/// checked.
static void respell(std::string &Module) {
  static const RE2 TargetMemory(R"((memory\([a-z:, ]*)target_mem: (\w+))");
  static const RE2 InRange(R"(, inrange (i32|i64) )");
  RE2::GlobalReplace(&Module, TargetMemory,
                     R"(\1target_mem0: \2, target_mem1: \2)");
  RE2::GlobalReplace(&Module, InRange, R"(, \1 )");
}

std::vector<const DumpJudge::Revision *>
DumpJudge::revisionsFor(const v1::RunSpec &Spec) const {
  std::vector<const Revision *> Chosen;
  for (const Revision &Each : Dumps->All.revisions()) {
    bool IsLate = Each.has_site()
                      ? boundaryAfter(Each.site().execution()) > Spec.stop_at()
                      : Spec.stop_at() == 0;
    if (Spec.has_stop_at() && IsLate && !Chosen.empty())
      break;
    Chosen.push_back(&Each);
  }
  // A program is run only as it is at the end.
  if (Spec.record().program() && Chosen.size() > 2)
    Chosen.erase(Chosen.begin(), Chosen.end() - 2);
  return Chosen;
}

v1::RunResult DumpJudge::ask(const v1::RunSpec &Spec,
                             const std::vector<const Revision *> &Chosen) {
  v1::Revisions Later;
  for (const Revision *Each : std::span(Chosen).subspan(1))
    *Later.add_revisions() = *Each;
  std::string SideFile = Later.SerializeAsString();
  const std::string &First = Chosen.front()->module();

  v1::Task Task;
  Task.set_no_sandbox(Work.Task.no_sandbox());
  *Task.mutable_single_run() = Spec;
  Task.mutable_single_run()->clear_stop_at();
  Task.mutable_single_run()->mutable_variant()->set_has_revisions(true);
  v1::Request &Request = *Task.mutable_request();
  Request.set_tool(v1::TOOL_OPT);
  Request.set_timeout_seconds(Work.Request.timeout_seconds());
  Request.set_memory_limit_mib(Work.Request.memory_limit_mib());
  Request.mutable_module()->set_name("the first dump");
  Request.mutable_module()->set_size(First.size());
  Request.mutable_edit()->set_after("dumps");
  Request.add_side_files()->set_name("dumps");
  Request.mutable_side_files(0)->set_size(SideFile.size());

  const Socket &Link = Worker->socket();
  if (Link.send(Task) && Link.sendBytes(First) && Link.sendBytes(SideFile))
    for (v1::Reply Reply; Link.receive(Reply);)
      if (Reply.has_answer())
        return Reply.answer().has_run()
                   ? Reply.answer().run()
                   : endedBy(Reply.answer().report().reason());
  return endedBy(makeReason(v1::REASON_JOB_LOST));
}

static void addUnjudged(v1::Judged &Judged, v1::Obstacle Obstacle,
                        unsigned Changes) {
  if (!Changes)
    return;
  v1::Judged::Gap &Gap = *Judged.add_gaps();
  Gap.set_obstacle(Obstacle);
  Gap.set_changes(Changes);
}

/// Up to LLVM 16, a shuffle's unused lanes were undef, and other rules for
/// poison were not yet those that a worker applies.
static void dropFindingsOfPoison(v1::RunResult &Result) {
  auto &Findings = *Result.mutable_findings();
  auto Dropped = std::ranges::remove_if(Findings, [](const v1::Finding &Each) {
    const v1::Counterexample &Shown = Each.counterexample();
    return Shown.after() == "poison" || !Shown.poison_from().empty();
  });
  auto Count = static_cast<unsigned>(Dropped.size());
  Findings.erase(Dropped.begin(), Dropped.end());
  Result.mutable_judged()->set_judged(Result.judged().judged() - Count);
  addUnjudged(*Result.mutable_judged(), v1::OBSTACLE_OLDER_RULES, Count);
}

v1::RunResult DumpJudge::run(const v1::RunSpec &Spec) {
  int Major = majorVersion(Work);
  std::string Program = findWorker(Major);
  if (Program.empty())
    return notJudged("this passblame has no worker for any LLVM");
  if (!Worker)
    Worker.emplace(WorkerCommand{Program});
  if (!Worker->toolchain().error().empty())
    return notJudged(Worker->toolchain().error());
  if (!Dumps) {
    Dumps = dumpRevisions({Work, Forms, Spec.variant()});
    for (Revision &Each : *Dumps->All.mutable_revisions())
      respell(*Each.mutable_module());
  }
  if (Dumps->Failure)
    return endedBy(*Dumps->Failure);

  // The worker counts only the executions that it is given.
  std::vector<const Revision *> Chosen = revisionsFor(Spec);
  std::vector<v1::Finding> Sites;
  for (const Revision *Each : std::span(Chosen).subspan(1))
    if (Each->has_site())
      Sites.push_back(Each->site());
  v1::RunSpec Renumbered = Spec;
  for (v1::Failure &Each : *Renumbered.mutable_focus()) {
    auto Site = std::ranges::find(Sites, Each.finding().execution(),
                                  &v1::Finding::execution);
    Each.mutable_finding()->set_execution(Site - Sites.begin() + 1);
  }
  v1::RunResult Result = ask(Renumbered, Chosen);
  if (!Result.finished())
    return notJudged("", Result.reason());

  for (auto *List : {Result.mutable_findings(), Result.mutable_changes()})
    for (v1::Finding &Each : *List) {
      v1::Finding Site = Sites.at(Each.execution() - 1);
      Site.set_kind(Each.kind());
      Site.set_function(Each.function());
      Site.set_diff(Each.diff());
      if (Each.has_counterexample())
        *Site.mutable_counterexample() = Each.counterexample();
      Each = Site;
    }
  Result.set_executions(Dumps->Executions);
  if (!Result.has_judged())
    return Result;
  auto Unexplained = static_cast<unsigned>(Chosen.size() - 1 - Sites.size());
  Result.mutable_judged()->set_changes(Result.judged().changes() + Unexplained);
  addUnjudged(*Result.mutable_judged(), v1::OBSTACLE_NOT_DUMPED, Unexplained);
  constexpr int FirstWithTodaysPoison = 17;
  if (Major < FirstWithTodaysPoison)
    dropFindingsOfPoison(Result);
  return Result;
}

} // namespace passblame
