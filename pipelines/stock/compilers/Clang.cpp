// The arguments are those of `clang -cc1`, without its input and its output.
// The module is what its front end has written.

#include "pipelines/stock/compilers/Compiler.h"

namespace passblame {

static Words readingIR(const std::string &Input, const Words &Arguments) {
  Words All{"-cc1"};
  for (const std::string &Word : Arguments)
    // LLVM cannot read text if it is to discard the names of values.
    if (Word != "-disable-llvm-verifier" &&
        !(Word == "-discard-value-names" && Input.ends_with(".ll")))
      All.push_back(Word);
  append(All, {"-w", "-x", "ir", Input});
  return All;
}

static std::vector<Step> stepsOfClang(const Invocation &Run) {
  Step Clang{.Arguments = readingIR(Run.Input, Run.Arguments),
             .CanTrace = true};
  Words &All = Clang.Arguments;
  if (Run.WritesText) {
    std::ranges::replace(All, "-emit-obj", "-S");
    std::ranges::replace(All, "-emit-llvm-bc", "-emit-llvm");
    std::erase(All, "-fno-verbose-asm");
  }
  if (Run.WritesBitcode)
    std::ranges::replace(All, "-emit-llvm", "-emit-llvm-bc");
  for (const std::string &Plugin : Run.Request.plugins())
    append(All, {"-load", Plugin, "-fpass-plugin=" + Plugin});
  if (Run.Traces)
    All.emplace_back("-fdebug-pass-manager");
  Clang.CanVerifyEach =
      Run.VerifiesEach &&
      Run.Tools.offers("clang", "-cc1 --help", "llvm-verify-each");
  if (Clang.CanVerifyEach)
    All.emplace_back("-llvm-verify-each");
  append(All, Run.optionsAfter("-mllvm"));
  append(All, {"-o", Run.Output / "output"});
  return {Clang};
}

static Words printWithClang(const Words &Arguments, const std::string &Input,
                            const std::string &Output) {
  Words All{"-cc1",
            "-emit-llvm",
            "-emit-llvm-uselists",
            "-disable-llvm-passes",
            "-o",
            Output,
            "-x",
            "ir",
            Input};
  if (auto Triple = std::ranges::find(Arguments, "-triple");
      Arguments.end() - Triple > 1)
    append(All, {Triple, Triple + 2});
  return All;
}

const Compiler compiler::Clang{"clang", R"((.*-)?clang(\+\+)?)", stepsOfClang,
                               printWithClang};

} // namespace passblame
