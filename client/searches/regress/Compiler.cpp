#include "client/searches/regress/Compiler.h"

#include "support/LlvmVersions.h"
#include "support/process/Interruption.h"
#include "support/repro/ReproCase.h"
#include "support/text/Reasons.h"

#include <fmt/format.h>

namespace passblame {

absl::StatusOr<Connection::Trial>
Compiler::ask(v1::Request Asked, const v1::Measuring &How,
              const std::string *Input) const {
  if (wasInterrupted())
    return absl::CancelledError("the search was interrupted");
  *Asked.mutable_inquiry()->mutable_measure() = How;
  bool WritesModule = How.has_limit() && !How.steps() && !How.lists();
  if (WritesModule || How.metric() == v1::METRIC_TEST)
    Asked.set_keep_output(true);
  // A module that a run has written has its imports.
  if (Input)
    Asked.clear_thin_index();
  return Service.tryOut(Asked, Input ? Input : Module, ClampsLimits);
}

static Compiler::Outcome
outcomeOf(const absl::StatusOr<Connection::Trial> &Answer) {
  RETURN_IF_ERROR(Answer.status());
  v1::Measurement Taken;
  if (!Answer->Report.error().empty() ||
      !Taken.ParseFromString(Answer->Output) || Taken.has_failure())
    return std::nullopt;
  return Taken;
}

v1::Measuring Compiler::toTheEnd() const {
  v1::Measuring How;
  How.set_metric(Metric);
  if (Metric == v1::METRIC_VECTORIZATION && hasOptimizer())
    How.set_limit(AllPasses);
  return How;
}

v1::Measuring Compiler::upTo(unsigned Limit) const {
  v1::Measuring How;
  How.set_limit(Limit);
  // The other metrics are those of the output, but remarks come on the way.
  if (Metric == v1::METRIC_VECTORIZATION)
    How.set_metric(Metric);
  return How;
}

absl::Status Compiler::measureWhole() {
  ASSIGN_OR_RETURN(Connection::Trial Answer, ask(Request, toTheEnd(), nullptr));
  // An LLVM without a clang gets its module from the pasted one.
  if (const v1::Reason &Why = Answer.Report.reason();
      Request.has_origin() && (Why.code() == v1::REASON_NEWER_BITCODE ||
                               Why.code() == v1::REASON_BITCODE_NEEDS_WORKER))
    Answer.Report.set_error(fmt::format(
        "LLVM {0} has no clang here, and cannot read the IR of clang {1}; "
        "build or install clang {0}, or name an older clang in the command",
        factOf(Why, "version"), factOf(Why, "producer")));
  RETURN_IF_ERROR(statusOf(Answer.Report));
  Report = std::move(Answer.Report);
  Report.clear_output();
  if (!Whole.ParseFromString(Answer.Output))
    return absl::UnknownError("the measurement is too large");
  return absl::OkStatus();
}

absl::StatusOr<const Steps *> Compiler::steps() {
  if (!Listed) {
    v1::Measuring How = toTheEnd();
    How.clear_metric();
    How.set_steps(true);
    ASSIGN_OR_RETURN(std::optional<v1::Measurement> Taken, run(How));
    Listed.emplace(std::move(Taken).value_or(v1::Measurement()));
  }
  return &*Listed;
}

Compiler::Outcome Compiler::run(const v1::Measuring &How,
                                const std::string *Input) const {
  return outcomeOf(ask(Request, How, Input));
}

Compiler::Outcome Compiler::runLlc(const v1::Measuring &How,
                                   const std::vector<std::string> &Options,
                                   const std::string &Input,
                                   bool IsMachineIR) const {
  v1::Request Llc = codegenPart(Request);
  Llc.mutable_arguments()->Add(Options.begin(), Options.end());
  Llc.mutable_module()->set_name(IsMachineIR ? "input.mir" : "input.ll");
  Llc.set_keep_output(!How.metric());
  return outcomeOf(ask(Llc, How, &Input));
}

absl::StatusOr<v1::Report>
Compiler::listLlcPasses(const std::string &Input) const {
  v1::Request Llc = codegenPart(Request);
  Llc.clear_thin_index();
  Llc.mutable_inquiry()->set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Answer,
                   Service.tryOut(Llc, &Input, ClampsLimits));
  return Answer.Report;
}

absl::StatusOr<std::string> Compiler::module() const {
  return Module ? *Module : Service.download(Request.module());
}

bool Compiler::startsAnywhere() const {
  return exchangesModules() &&
         (Report.engine() != v1::ENGINE_STOCK ||
          hasChange(Report.llvm_version(), LlvmChange::OptBisectTakesRanges));
}

} // namespace passblame
