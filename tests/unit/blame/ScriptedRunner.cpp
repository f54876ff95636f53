#include "tests/unit/blame/ScriptedRunner.h"

#include "pipelines/blame/LineReaders.h"

#include <algorithm>

namespace passblame {

namespace {

/// One run. Its functions return false once the run has ended.
struct Simulation {
  v1::Finding site(unsigned Execution) const {
    v1::Finding Site;
    Site.set_twin(Spec.variant().twin());
    Site.set_stage(v1::TOOL_OPT);
    Site.set_execution(Execution);
    if (Execution > 0) {
      const ScriptedPass &Pass = Passes[Execution - 1];
      Site.set_pass(Pass.Name);
      Site.set_pass_label(Pass.Name);
      Site.set_function(Pass.Function);
    }
    return Site;
  }

  void fail(v1::Finding Site, v1::FindingKind Kind, unsigned Boundary) {
    v1::Failure &Failed = *Result.add_failures();
    Site.set_kind(Kind);
    Site.set_message("it went wrong");
    *Failed.mutable_finding() = std::move(Site);
    Failed.mutable_window()->set_first(ValidAt);
    Failed.mutable_window()->set_last(Boundary);
  }

  bool verify(unsigned Boundary) {
    if (M.Broken.empty()) {
      ValidAt = Boundary;
      return true;
    }
    v1::Finding Site = site(isBeforePass(Boundary) ? 0 : lastEndedAt(Boundary));
    Site.set_function(M.Broken);
    fail(Site, v1::FINDING_KIND_VERIFIER, Boundary);
    return false;
  }

  bool reach(unsigned Boundary) {
    const v1::Window &Window = Spec.verify().window();
    unsigned Stride = std::max((Window.last() - Window.first()) / 4, 1U);
    bool IsInWindow = Spec.verify().has_window() &&
                      Window.first() <= Boundary && Boundary <= Window.last();
    bool IsDue =
        (Boundary - Window.first()) % Stride == 0 || Boundary == Window.last();
    if (IsInWindow && IsDue && !verify(Boundary))
      return false;
    Result.set_finished(Spec.has_stop_at() && Boundary >= Spec.stop_at());
    return !Result.finished();
  }

  void record(unsigned Execution, bool HasChanged) {
    const ScriptedPass &Pass = Passes[Execution - 1];
    if (Spec.record().traces()) {
      v1::Trace &Trace = (*Result.mutable_traces())[Pass.Function];
      Trace.add_executions(Execution);
      Trace.add_passes(std::hash<std::string>()(Pass.Name));
      Trace.add_fingerprints(M.Code[Pass.Function]);
      Trace.add_reaches(v1::REACH_FUNCTION);
    }
    for (const v1::Point &Wanted : Spec.record().snapshots())
      if (Wanted.execution() == Execution) {
        v1::Snapshot &Taken = *Result.add_snapshots();
        *Taken.mutable_point() = Wanted;
        *Taken.mutable_site() = site(Execution);
        Taken.set_fingerprint(M.Code[Wanted.function()]);
        Taken.mutable_listing()->set_text(std::to_string(Taken.fingerprint()) +
                                          " code");
      }
    if (std::ranges::count(Spec.record().histories(), Pass.Function)) {
      v1::History::Step &Step =
          *(*Result.mutable_histories())[Pass.Function].add_steps();
      Step.set_pass(Pass.Name);
      Step.set_execution(Execution);
      Step.set_changed(HasChanged);
    }
    if (Spec.record().output_hashes() && readsLines(Pass.Name))
      *Result.add_line_readers() = site(Execution);
    if (std::exchange(M.Loses, false) && Spec.check()) {
      v1::Finding &Loss = *Result.add_findings() = site(Execution);
      Loss.set_kind(v1::FINDING_KIND_METADATA_LOSS);
      Loss.set_message(Spec.focus().empty() ? "it is lost"
                                            : "it is lost\nhere");
    }
  }

  bool execute(unsigned Execution) {
    const ScriptedPass &Pass = Passes[Execution - 1];
    if (Execution == Spec.variant().strip_before())
      M.HasDebugInfo = false;
    if (!reach(boundaryBefore(Execution)))
      return false;
    Result.set_executions(Execution);
    uint64_t Before = M.Code[Pass.Function];
    if (Pass.Body)
      Pass.Body(M);
    if (M.Dies)
      fail(site(Execution), M.Dies, boundaryBefore(Execution));
    if (M.Refuses)
      Result.mutable_reason()->set_code(M.Refuses);
    if (M.Dies || M.Refuses)
      return false;

    record(Execution, M.Code[Pass.Function] != Before);
    if (Spec.verify().ir() && M.Broken == Pass.Function)
      return verifyOnAlarm(boundaryAfter(Execution));
    return reach(boundaryAfter(Execution));
  }

  /// The fast path does not know when the module was last valid.
  bool verifyOnAlarm(unsigned Boundary) {
    ValidAt = 0;
    return verify(Boundary);
  }

  void runAll() {
    if (!reach(0))
      return;
    for (unsigned Execution = 1; Execution <= Passes.size(); ++Execution)
      if (!execute(Execution))
        return;
    unsigned End = boundaryBefore(Passes.size() + 1);
    if (!reach(End) || (Spec.verify().ir() && !verifyOnAlarm(End)))
      return;
    Result.set_finished(true);
    Result.set_has_output(Spec.record().output());
    Result.set_optimizer_executions(Passes.size());
    if (Spec.record().output_hashes())
      Result.mutable_output_hashes()->insert(M.Code.begin(), M.Code.end());
  }

  const std::vector<ScriptedPass> &Passes;
  const v1::RunSpec &Spec;
  ScriptedModule M;
  v1::RunResult Result;
  unsigned ValidAt = 0;
};

} // namespace

ScriptedRunner::ScriptedRunner(std::vector<ScriptedPass> Passes)
    : Passes(std::move(Passes)) {
  Request.mutable_module()->set_name("in.ll");
  Request.set_tool(v1::TOOL_OPT);
  Request.set_debug_info(v1::DEBUG_INFO_AUTO);
}

const v1::Report &
ScriptedRunner::check(std::initializer_list<v1::Check> Checks) {
  Request.mutable_checks()->Assign(Checks.begin(), Checks.end());
  Answer = blame(Request, Input, *this).Answer;
  return Answer.report();
}

v1::RunResult ScriptedRunner::simulate(const v1::RunSpec &Spec, bool IsFresh) {
  Runs.push_back(Spec);
  if (Spec.variant().only_subtargets())
    return {};
  Simulation Now{Passes, Spec};
  Now.M.Run = Runs.size();
  Now.M.IsFresh = IsFresh;
  Now.M.HasDebugInfo = Spec.variant().twin() == v1::TWIN_DEBUG;
  for (const ScriptedPass &Pass : Passes)
    Now.M.Code[Pass.Function] = 1;
  if (Prepare)
    Prepare(Now.M);
  Now.runAll();

  for (auto &[Function, Trace] : *Now.Result.mutable_traces())
    Trace.mutable_references()->Assign(Calls[Function].begin(),
                                       Calls[Function].end());
  return Now.Result;
}

} // namespace passblame
