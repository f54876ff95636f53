#include "client/inputs/Input.h"

namespace passblame {

/// The first kind that matches an input reads it. All else is a ModuleFile.
static constexpr const InputKind *Kinds[] = {
    &LtoLink,             // --lto thin a.o b.o
    &CompilationDatabase, // compile_commands.json
    &ClangCommand,        // -- clang -O2 -c a.c
    &ToolCommand,         // -- opt -O2 a.ll
    &LitTest,             // --lit test.ll
};

const InputKind &kindOf(const Input &In, const InputContext &Context) {
  for (const InputKind *Kind : Kinds)
    if (Kind->Matches(In, Context))
      return *Kind;
  return ModuleFile;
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
    for (const Draft &Original : Originals)
      All.emplace_back(Original).Request.set_llvm(Llvm);
  return All;
}

std::vector<Draft>
InputContext::forEachTarget(std::vector<Draft> Originals) const {
  if (Targets.empty())
    return Originals;
  std::vector<Draft> All;
  for (const Draft &Original : Originals)
    for (const std::string &Target : Targets)
      All.emplace_back(Original).retarget(Target);
  return All;
}

} // namespace passblame
