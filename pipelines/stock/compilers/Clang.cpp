// The arguments are those of `clang -cc1`, without its input and its output.
// The module is what its front end has written.

#include "pipelines/stock/Files.h"
#include "pipelines/stock/compilers/Compiler.h"
#include "support/text/Strings.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace passblame {

/// Passes such as asan write the module's name into the code. So clang is made
/// to find the module under the name of its source.
static Words inputUnderItsOwnName(const Invocation &Run) {
  const std::string &Name = Run.Request.module().name();
  if (Name.find_first_of("-@") == 0 || escapeControls(Name) != Name)
    return {Run.Input};
  auto Quoted = [&](const std::string &Path) {
    std::string Whole = (Run.Folder / Path).lexically_normal();
    return "'" + absl::StrReplaceAll(Whole, {{"'", "''"}}) + "'";
  };
  std::string Overlay = Run.Output.parent_path() / "overlay.yaml";
  writeFile(
      Overlay,
      fmt::format("{{'version': 0, 'use-external-names': false, 'roots': "
                  "[{{'type': 'file', 'name': {}, 'external-contents': {}}}]}}",
                  Quoted(Name), Quoted(Run.Input)));
  return {"-ivfsoverlay", Overlay, Name};
}

static Words readingIR(const Invocation &Run) {
  Words All{"-cc1"};
  for (const std::string &Word : Run.Arguments)
    // LLVM cannot read text if it is to discard the names of values.
    if (Word != "-disable-llvm-verifier" &&
        !(Word == "-discard-value-names" && Run.Input.starts_with('/')))
      All.push_back(Word);
  append(All, {"-w", "-x", "ir"});
  append(All, inputUnderItsOwnName(Run));
  return All;
}

static std::vector<Step> stepsOfClang(const Invocation &Run) {
  Step Clang{.Arguments = readingIR(Run), .CanTrace = true};
  Words &All = Clang.Arguments;
  if (Run.WritesText) {
    std::ranges::replace(All, "-emit-obj", "-S");
    std::ranges::replace(All, "-emit-llvm-bc", "-emit-llvm");
    std::erase(All, "-fno-verbose-asm");
  }
  if (Run.WritesBitcode)
    std::ranges::replace(All, "-emit-llvm", "-emit-llvm-bc");
  if (Run.WritesObject)
    std::ranges::replace(All, "-S", "-emit-obj");
  if (Run.OnlyOptimizes) {
    for (const char *Action : {"-emit-obj", "-S", "-emit-llvm"})
      std::ranges::replace(All, Action, "-emit-llvm-bc");
    All.emplace_back("-emit-llvm-uselists");
  }
  if (!Run.Remarks.empty())
    append(All, {"-opt-record-file", Run.Remarks / "all", "-opt-record-passes",
                 Vectorizers});
  for (const std::string &Plugin : Run.Request.plugins())
    append(All, {"-load", Plugin, "-fpass-plugin=" + Plugin});
  // clang overrides LLVM's own option.
  if (std::ranges::count(Run.LlvmOptions, "-time-passes"))
    All.emplace_back("-ftime-report");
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
