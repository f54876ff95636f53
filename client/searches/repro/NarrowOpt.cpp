#include "client/searches/repro/Narrow.h"
#include "client/searches/repro/PassList.h"
#include "support/Findings.h"
#include "support/repro/Commands.h"

#include <set>

namespace passblame {

static ReproCase withPasses(ReproCase From,
                            std::span<const NestedPass> Passes) {
  From.Spec.set_pipeline(pipelineOf(Passes));
  if (Passes.size() == 1)
    From.Spec.set_form(v1::Reproducer::FORM_ALONE);
  return From;
}

/// Tries the guilty pass alone. A pipeline may have it in several places with
/// different parameters, so this tries each of \p SameName.
static Narrowed alone(CaseRunner &Runner, const ReproCase &Whole,
                      const v1::Finding &Finding,
                      const std::vector<NestedPass> &SameName) {
  v1::Inquiry Inquiry;
  Inquiry.set_module_before(Finding.execution());
  ASSIGN_OR_RETURN(Connection::Trial Before, Runner.ask(Whole, Inquiry));
  if (Before.Output.empty())
    return std::nullopt;
  ReproCase Ready{Whole.Spec};
  Ready.setInput(std::move(Before.Output));

  std::set<std::string> Tried;
  for (const auto &Passes : {withMinimalAdaptors(SameName), SameName})
    for (const NestedPass &Pass : Passes) {
      ReproCase Next = withPasses(Ready, {&Pass, 1});
      if (Tried.insert(Next.Spec.pipeline()).second &&
          Runner.stockToolsShow(Next))
        return Next;
    }
  return std::nullopt;
}

Narrowed narrowOpt(CaseRunner &Runner, const ReproCase &Whole,
                   const v1::Finding &Finding) {
  ASSIGN_OR_RETURN(v1::Report Listed, Runner.listPasses(Whole));
  const std::vector<NestedPass> All = nestedPasses(Listed);
  std::vector<NestedPass> SameName;
  std::vector<size_t> Places;
  for (size_t I = 0; I < All.size(); ++I)
    if (All[I].name() == Finding.pass() ||
        All[I].name() == Finding.pass_label()) {
      SameName.push_back(All[I]);
      Places.push_back(I);
    }
  if (Narrowed Found = alone(Runner, Whole, Finding, SameName);
      !Found.ok() || *Found)
    return Found;
  // Any other passes would change the code too.
  if (isFromTest(Finding) || All.empty())
    return std::nullopt;

  // Cutting a call-graph pipeline short also changes what the inliner sees, so
  // the cut may have to come later than the pass.
  Places.push_back(All.size() - 1);
  auto Last = std::ranges::find_if(Places, [&](size_t Place) {
    return Runner.stockToolsShow(
        withPasses(Whole, std::span(All).first(Place + 1)));
  });
  if (Last == Places.end())
    return std::nullopt;
  std::span Needed = std::span(All).first(*Last + 1);
  for (size_t Start : startsBefore(*Last)) {
    if (Start == 0)
      break;
    std::optional<std::string> Advanced = Runner.pipeThrough(
        toolCommand(Runner.Context, withPasses(Whole, Needed.first(Start))) +
            " -S -preserve-ll-uselistorder",
        Whole);
    ReproCase Next{Whole.Spec};
    Next.Spec.set_form(v1::Reproducer::FORM_EARLIER);
    Next.setInput(Advanced.value_or(""));
    Next = withPasses(Next, Needed.subspan(Start));
    if (Advanced && Runner.stockToolsShow(Next))
      return Next;
  }
  return withPasses(Whole, Needed);
}

} // namespace passblame
