#include "client/searches/repro/Narrow.h"
#include "client/searches/repro/PassList.h"
#include "support/repro/Commands.h"

#include <set>

namespace passblame {

static Case withPasses(Case From, std::span<const NestedPass> Passes) {
  From.Shape.set_pipeline(pipelineOf(Passes));
  if (Passes.size() == 1)
    From.Shape.set_form(v1::Reproducer::FORM_ALONE);
  return From;
}

/// A pipeline has a pass in several places, with different parameters.
static Narrowed alone(Workshop &Shop, const Case &Whole, const v1::Finding &At,
                      const std::vector<NestedPass> &Namesakes) {
  v1::Inquiry Asked;
  Asked.set_module_before(At.execution());
  ASSIGN_OR_RETURN(Connection::Trial Before, Shop.ask(Whole, Asked));
  if (Before.Output.empty())
    return std::nullopt;
  Case Ready{Whole.Shape};
  Ready.setInput(std::move(Before.Output));

  std::set<std::string> Tried;
  for (const auto &Passes : {plainlyNested(Namesakes), Namesakes})
    for (const NestedPass &Pass : Passes) {
      Case Next = withPasses(Ready, {&Pass, 1});
      if (Tried.insert(Next.Shape.pipeline()).second && Shop.replays(Next))
        return Next;
    }
  return std::nullopt;
}

Narrowed narrowOpt(Workshop &Shop, const Case &Whole, const v1::Finding &At) {
  v1::Inquiry Asked;
  Asked.set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, Shop.ask(Whole, Asked));
  const std::vector<NestedPass> All = nestedPasses(Listed.Report);
  std::vector<NestedPass> Namesakes;
  std::vector<size_t> Places;
  for (size_t I = 0; I < All.size(); ++I)
    if (All[I].name() == At.pass() || All[I].name() == At.pass_label()) {
      Namesakes.push_back(All[I]);
      Places.push_back(I);
    }
  if (Narrowed Found = alone(Shop, Whole, At, Namesakes); !Found.ok() || *Found)
    return Found;
  // Any other passes would change the code too.
  if (At.kind() == v1::FINDING_KIND_MISCOMPILE || All.empty())
    return std::nullopt;

  // Cutting a call-graph pipeline short also changes what the inliner sees, so
  // the cut may have to come later than the pass.
  Places.push_back(All.size() - 1);
  auto Last = std::ranges::find_if(Places, [&](size_t Place) {
    return Shop.replays(withPasses(Whole, std::span(All).first(Place + 1)));
  });
  if (Last == Places.end())
    return std::nullopt;
  std::span Needed = std::span(All).first(*Last + 1);
  for (size_t Start : startsBefore(*Last)) {
    if (Start == 0)
      break;
    std::optional<std::string> Advanced = Shop.filter(
        toolCommand(Shop.Given, withPasses(Whole, Needed.first(Start))) +
            " -S -preserve-ll-uselistorder",
        Whole);
    Case Next{Whole.Shape};
    Next.Shape.set_form(v1::Reproducer::FORM_EARLIER);
    Next.setInput(Advanced.value_or(""));
    Next = withPasses(Next, Needed.subspan(Start));
    if (Advanced && Shop.replays(Next))
      return Next;
  }
  return withPasses(Whole, Needed);
}

} // namespace passblame
