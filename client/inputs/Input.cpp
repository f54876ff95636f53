#include "client/inputs/Input.h"

#include "client/inputs/command/Launch.h"

#include <algorithm>

namespace passblame {

std::string programName(const UserInput &In) {
  if (!In.Command)
    return "";
  absl::StatusOr<Launch> Read = readLaunch(*In.Command);
  return Read.ok() ? std::filesystem::path(Read->Words[0]).filename() : "";
}

const InputKind &kindOf(const UserInput &In, const InputContext &Context) {
  static constexpr const InputKind *Kinds[] = {
#define INPUT(Name) &(Name),
#include "client/inputs/Inputs.def"
#undef INPUT
  };
  // The last kind matches any input.
  return **std::ranges::find_if(
      Kinds, [&](const InputKind *Kind) { return Kind->Matches(In, Context); });
}

bool InputContext::choosesByFileName() const {
  return Corpus && !Corpus->Command && !Corpus->AreLitTests &&
         Pipelines.empty();
}

std::vector<Draft>
InputContext::forEachLlvm(std::vector<Draft> Originals) const {
  if (Llvms.empty())
    return Originals;
  std::vector<Draft> All;
  for (const std::string &Llvm : Llvms)
    for (Draft Copy : Originals) {
      Copy.Request.set_llvm(Llvm);
      All.push_back(std::move(Copy));
    }
  return All;
}

std::vector<Draft>
InputContext::forEachTarget(std::vector<Draft> Originals) const {
  if (Targets.empty())
    return Originals;
  std::vector<Draft> All;
  for (const Draft &Original : Originals)
    for (const std::string &Target : Targets) {
      All.push_back(Original);
      All.back().retarget(Target);
    }
  return All;
}

} // namespace passblame
