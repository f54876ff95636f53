#include "client/inputs/lit/LegacyPassFlags.h"

#include <absl/strings/str_join.h>
#include <algorithm>

namespace passblame {

static std::string withoutHyphens(std::string Name) {
  std::erase(Name, '-');
  return Name;
}

LegacyPassFlags::LegacyPassFlags(const v1::Report &Known) {
  for (const v1::ListedPass &Pass : Known.passes())
    Passes.try_emplace(withoutHyphens(Pass.pass()), Pass);
  for (auto [Old, New] : {std::pair{"scalarrepl", "sroa"},
                          {"scalarreplssa", "sroa"},
                          {"loopunswitch", "simpleloopunswitch"},
                          {"scopednoalias", "scopednoaliasaa"}})
    if (Passes.contains(New))
      Passes.try_emplace(Old, Passes[New]);
}

/// Returns pipeline text that runs \p Pass as the legacy pass manager did.
static std::string element(const v1::ListedPass &Pass) {
  std::string Name = Pass.pass();
  if (Name == "instcombine")
    Name += "<no-verify-fixpoint>";
  // These crash unless the analysis is there already.
  if (Name == "codegenprepare" || Name == "select-optimize")
    return "require<profile-summary>,function(" + Name + ")";
  if (Pass.unit() == "loop") {
    std::string Adaptor =
        Name == "licm" || Name == "lnicm" ? "loop-mssa" : "loop";
    return "function(" + Adaptor + "(" + Name + "))";
  }
  return Pass.unit() == "module" ? Name : Pass.unit() + "(" + Name + ")";
}

void LegacyPassFlags::translate(v1::Request &Request) const {
  std::vector<std::string> Kept, Pipeline;
  bool IsOld = false;
  for (const std::string &Word : Request.arguments()) {
    std::string Name = withoutHyphens(Word.substr(0, Word.find('=')));
    bool IsFlag = Word.starts_with('-');
    if (IsFlag && (Name == "passes" || Name == "p"))
      return;
    auto Pass = Passes.find(withoutHyphens(Word));
    if (IsFlag && Name.size() == 2 && Name[0] == 'O') {
      Pipeline.push_back("default<" + Name + ">");
    } else if (!IsFlag || Pass == Passes.end()) {
      Kept.push_back(Word);
    } else {
      IsOld = true;
      // Passes now ask for their analyses, alias analyses included.
      if (Pass->second.unit() != "analysis")
        Pipeline.push_back(element(Pass->second));
    }
  }
  if (!IsOld && Pipeline.size() < 2)
    return;
  if (!Pipeline.empty())
    Kept.push_back("-passes=" + absl::StrJoin(Pipeline, ","));
  Request.mutable_arguments()->Assign(Kept.begin(), Kept.end());
}

} // namespace passblame
