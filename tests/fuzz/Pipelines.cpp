// A pipeline, taken apart by the worker and put together again by a reduction.

#include "client/searches/repro/PassList.h"
#include "pipelines/linked/drivers/PipelineText.h"
#include "tests/fuzz/Fuzz.h"

using namespace passblame;

static std::vector<NestedPass> passesOf(const std::string &Pipeline) {
  v1::Report Listed;
  for (const PipelineElement &Each :
       withParameters(elements(Pipeline), Pipeline)) {
    v1::ListedPass &Pass = *Listed.add_passes();
    Pass.set_pass(Each.Text.str());
    Pass.set_depth(Each.Depth);
    Pass.set_is_adaptor(Each.IsAdaptor);
  }
  return nestedPasses(Listed);
}

void fuzz(std::string_view Text) {
  std::vector<NestedPass> All = passesOf(withoutSpacing(Text)), Some;
  for (size_t I = 0; I < All.size(); ++I)
    if (Text[I] % 3)
      Some.push_back(All[I]);
  for (const auto &Chosen : {All, Some, withMinimalAdaptors(Some)}) {
    std::string Pipeline = pipelineOf(Chosen);
    std::vector<NestedPass> Again = passesOf(Pipeline);
    require(Again.size() == Chosen.size() && pipelineOf(Again) == Pipeline);
  }
}
