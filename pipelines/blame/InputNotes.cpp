#include "pipelines/blame/InputNotes.h"

#include <fmt/format.h>

namespace passblame {

void describeInput(Investigation &Inv) {
  const InputFacts &Input = Inv.Input;
  v1::Report &Report = Inv.Report;
  Report.set_pipeline(Input.Pipeline);
  Report.set_target(Input.Target);
  bool RunsDebugTwin = Inv.makesCheck(v1::CHECK_DEBUG_VARIANCE) ||
                       Inv.makesCheck(v1::CHECK_DEBUG_LOSS);
  if (RunsDebugTwin && !Inv.Request.has_inquiry())
    Report.set_debug_info(debugInfoSource(Inv.Request, Input.HasDebugInfo));

  for (const std::string &Note : Input.Notes)
    Report.add_notes(Note);
  auto PipelineHas = [&](const char *Word) {
    return Input.Pipeline.find(Word) != std::string::npos;
  };
  if (Inv.Request.has_origin() && PipelineHas("pre-link"))
    Report.add_notes(fmt::format(
        "only the passes before the link ran; `passblame check --lto {} "
        "OBJECT...` checks the rest, and the code generator",
        PipelineHas("thinlto") ? "thin" : "full"));
  if (!Input.WhyDebugInfoIsDiscarded.empty())
    Report.add_notes("LLVM discarded the module's debug info, because " +
                     Input.WhyDebugInfoIsDiscarded);
  if (Report.debug_info() == v1::DEBUG_INFO_ORIGINAL &&
      Input.DebugInfoCoversNoCode)
    Report.add_notes("the module has debug info, but none of its functions "
                     "does; --debug-info debugify adds some to each");
  if (Input.IsTbaaDiscarded)
    Report.add_notes(
        "LLVM discarded the module's !tbaa tags, because one is malformed");
}

} // namespace passblame
