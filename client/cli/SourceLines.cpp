#include "client/cli/SourceLines.h"

#include "client/inputs/clang/Driver.h"
#include "support/text/Reasons.h"

namespace passblame {

void addSourceLine(v1::Report &Report, RequestOptions Options,
                   InputContext Context) {
  if (Report.reason().code() != v1::REASON_PROGRAM_IS_UNDEFINED ||
      !Report.program().end().source().empty() || !Options.Command ||
      !mayBeClang(*Options.Command))
    return;
  Options.Command->emplace_back("-gline-tables-only");
  Context.ComparesReplay = false;
  Context.Template.mutable_inquiry()->set_run_program(true);
  Drafts All = Options.readInput(Context);
  if (!All.ok())
    return;
  absl::StatusOr<v1::Request> Request =
      Uploader(Context.Service).prepare(All->front(), Context.Template);
  if (!Request.ok())
    return;
  absl::StatusOr<Connection::Trial> Again = Context.Service.tryOut(*Request);
  if (!Again.ok() ||
      Again->Report.reason().code() != v1::REASON_PROGRAM_IS_UNDEFINED)
    return;
  *Report.mutable_program() = Again->Report.program();
  setReason(Report, Again->Report.reason());
}

} // namespace passblame
