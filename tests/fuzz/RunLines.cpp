// The directives of a lit test.

#include "client/inputs/lit/LitCommands.h"
#include "client/inputs/lit/LitScript.h"
#include "tests/fuzz/Fuzz.h"

using namespace passblame;

void fuzz(std::string_view Text) {
  v1::Toolchain Llvm;
  Llvm.set_default_triple("x86_64-pc-linux-gnu");
  Llvm.add_targets("x86");
  LitScript Script = readLitScript(Text, Llvm);
  std::vector<Draft> Found = findLitCommands(Script.RunLines, __FILE__);
  require(Found.size() >= Script.RunLines.size());
  for (size_t I = 0; I < Found.size(); ++I)
    if (std::optional<size_t> Source = Found[I].Source)
      require(*Source < I && !Found[*Source].Verdict);
}
