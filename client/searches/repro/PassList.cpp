#include "client/searches/repro/PassList.h"

#include <algorithm>

namespace passblame {

std::vector<NestedPass> nestedPasses(const v1::Report &Listed) {
  std::vector<NestedPass> Passes;
  std::vector<NestedPass::Adaptor> Path;
  int Adaptors = 0;
  for (const v1::ListedPass &Next : Listed.passes()) {
    Path.resize(std::min<size_t>(Path.size(), Next.depth()));
    if (Next.is_adaptor())
      Path.push_back({Next.pass(), ++Adaptors});
    else
      Passes.push_back({Next.pass(), Path});
  }
  return Passes;
}

std::string pipelineOf(std::span<const NestedPass> Passes) {
  std::string Text;
  std::vector<NestedPass::Adaptor> Open;
  for (const NestedPass &Pass : Passes) {
    auto [Closed, Opened] = std::ranges::mismatch(Open, Pass.Path);
    Text.append(Open.end() - Closed, ')');
    Text += Text.empty() ? "" : ",";
    for (; Opened != Pass.Path.end(); ++Opened)
      Text += Opened->Text + "(";
    Text += Pass.Text;
    Open = Pass.Path;
  }
  return Text.append(Open.size(), ')');
}

std::vector<NestedPass> withMinimalAdaptors(std::vector<NestedPass> Passes) {
  for (NestedPass &Pass : Passes) {
    std::vector<NestedPass::Adaptor> Needed;
    for (const NestedPass::Adaptor &Each : Pass.Path) {
      std::string Name = Each.Text.substr(0, Each.Text.find('<'));
      if (Name == "function" || Name == "cgscc")
        Needed = {{Name, 0}};
      else if (Name == "loop" || Name == "loop-mssa")
        Needed.push_back({Name, 0});
    }
    Pass.Path = std::move(Needed);
  }
  return Passes;
}

} // namespace passblame
