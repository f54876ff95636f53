#include "client/searches/repro/Narrow.h"
#include "client/searches/repro/Schedule.h"
#include "support/Findings.h"
#include "support/LlvmVersions.h"
#include "support/repro/Commands.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

namespace passblame {

/// Returns \p Whole, with its module as it is after the passes of \p Prefix.
static std::optional<ReproCase> advance(CaseRunner &Runner,
                                        const ReproCase &Whole,
                                        const v1::Reproducer &Prefix) {
  std::string Command =
      toolCommand(Runner.Context, {Prefix}) + " -filetype=asm";
  if (Prefix.ends_in_ir()) {
    if (hasChange(Runner.Context.Report.llvm_version(),
                  LlvmChange::LlcPreservesUseListOrder))
      Command += " -preserve-ll-uselistorder";
    Command += std::string(" | ") + IRInMachineIR;
  }
  std::optional<std::string> Output = Runner.pipeThrough(Command, Whole);
  if (!Output)
    return std::nullopt;
  ReproCase Next{Whole.Spec};
  Next.setInput(std::move(*Output), !Prefix.ends_in_ir());
  return Next;
}

/// Narrows a case whose passes are a list in -run-pass.
static std::optional<ReproCase> narrowList(CaseRunner &Runner,
                                           const ReproCase &Whole,
                                           const v1::Finding &Finding) {
  std::vector<std::string> Names = absl::StrSplit(Whole.Spec.run_pass(), ',');
  int Remaining = static_cast<int>(Finding.occurrence());
  auto Guilty = std::ranges::find_if(Names, [&](const std::string &Name) {
    return Name == Finding.pass() && --Remaining <= 0;
  });
  if (Guilty == Names.end())
    return std::nullopt;
  for (size_t Start : startsBefore(Guilty - Names.begin())) {
    auto First = Names.begin() + static_cast<ptrdiff_t>(Start);
    v1::Reproducer Prefix = Whole.Spec;
    Prefix.set_run_pass(absl::StrJoin(Names.begin(), First, ","));
    std::optional<ReproCase> Next =
        Start ? advance(Runner, Whole, Prefix) : Whole;
    if (!Next)
      continue;
    Next->Spec.set_run_pass(absl::StrJoin(First, Guilty + 1, ","));
    Next->Spec.set_form(Start > 0 ? v1::Reproducer::FORM_EARLIER
                                  : v1::Reproducer::FORM_WHOLE);
    if (First == Guilty)
      Next->Spec.set_form(v1::Reproducer::FORM_ALONE);
    if (Runner.stockToolsShow(*Next))
      return Next;
  }
  return std::nullopt;
}

/// Returns the ways to run \p Ready from gap \p Start through the guilty pass,
/// the shortest first.
static std::vector<ReproCase> ranges(const Schedule &Passes,
                                     const ReproCase &Ready, size_t Start,
                                     size_t Guilty,
                                     const v1::Finding &Finding) {
  std::vector<ReproCase> Ways;
  if (Start == Guilty && Passes.isNamed(Guilty) && Ready.isMachineIR()) {
    ReproCase &Alone = Ways.emplace_back(ReproCase{{}, Ready.Input});
    *Alone.Spec.mutable_input() = Ready.Spec.input();
    Alone.Spec.set_run_pass(Finding.pass());
    Alone.Spec.set_form(v1::Reproducer::FORM_ALONE);
  }

  ReproCase Open = Ready;
  if (Start > 0) {
    Passes.startAt(Start, Open.Spec);
    Open.Spec.set_form(v1::Reproducer::FORM_EARLIER);
  }
  ReproCase Closed = Open;
  for (size_t End = Guilty + 1; End <= Passes.size(); ++End)
    if (Passes.stopAt(End, Closed.Spec, /*PrefersNext=*/false)) {
      if (Start == Guilty && End == Guilty + 1)
        Closed.Spec.set_form(v1::Reproducer::FORM_ALONE);
      Ways.push_back(Closed);
      break;
    }
  // It may take a later pass, such as llc's own verifier, to show the damage.
  if (Start > 0)
    Ways.push_back(Open);
  return Ways;
}

Narrowed narrowLlc(CaseRunner &Runner, const ReproCase &Whole,
                   const v1::Finding &Finding) {
  // Other passes, and a new start, would change the code too.
  if (isFromTest(Finding))
    return std::nullopt;
  if (!Whole.Spec.run_pass().empty())
    return narrowList(Runner, Whole, Finding);
  ASSIGN_OR_RETURN(v1::Report Listed, Runner.listPasses(Whole));
  Schedule Passes(Listed);
  std::optional<size_t> Guilty = Passes.find(Finding);
  if (!Guilty)
    return std::nullopt;

  // Instruction selection starts from IR, which always replays.
  std::vector<size_t> Starts = startsBefore(*Guilty);
  size_t Selection = *Guilty;
  while (Selection > 0 && !Passes.isInIR(Selection))
    --Selection;
  if (!std::ranges::count(Starts, Selection))
    Starts.push_back(Selection);
  std::ranges::sort(Starts, std::greater());

  for (size_t Start : Starts) {
    v1::Reproducer Prefix = Whole.Spec;
    if (Start > 0 && !Passes.stopAt(Start, Prefix, /*PrefersNext=*/true))
      continue;
    if (std::optional<ReproCase> Ready =
            Start ? advance(Runner, Whole, Prefix) : Whole)
      for (const ReproCase &Next :
           ranges(Passes, *Ready, Start, *Guilty, Finding))
        if (Runner.stockToolsShow(Next))
          return Next;
  }
  return std::nullopt;
}

} // namespace passblame
