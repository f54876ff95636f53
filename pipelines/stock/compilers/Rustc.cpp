// The arguments are those that the user or cargo has given rustc.

#include "pipelines/stock/compilers/Compiler.h"
#include "support/text/Views.h"

namespace passblame {

/// Returns each option as one word, such as -Copt-level=3 or --emit=link.
static Words joinValues(const Words &Arguments) {
  Words Joined;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    std::string Word = Arguments[I];
    bool HasNext = I + 1 < Arguments.size();
    if (HasNext && isAnyOf(Word, {"-C", "-Z", "-o"}))
      Word += Arguments[++I];
    else if (HasNext && isAnyOf(Word, {"--codegen", "--emit", "--out-dir",
                                       "--json", "--error-format", "--color"}))
      Word += "=" + Arguments[++I];
    if (std::string_view Value = Word; consume(Value, "--codegen="))
      Word = "-C" + std::string(Value);
    Joined.push_back(Word);
  }
  return Joined;
}

/// Returns the last value of an option, or nothing.
static std::string_view valueOf(const Words &Joined, std::string_view Option) {
  std::string_view Value;
  for (std::string_view Word : Joined)
    if (consume(Word, Option))
      Value = Word;
  return Value;
}

/// The kinds of output, without the paths that they may have.
static std::string emitted(const Words &Joined) {
  std::string Kinds;
  for (std::string_view Word : Joined)
    if (consume(Word, "--emit="))
      for (std::string_view Kind : split(Word, ","))
        Kinds.append(",").append(before(Kind, "="));
  return Kinds.empty() ? "link" : Kinds.substr(1);
}

static std::vector<Step> stepsOfRustc(const Invocation &Run) {
  // -Z options need a nightly compiler, or else this variable.
  Step Rustc{.Environment = {"RUSTC_BOOTSTRAP=1"}};
  Words &All = Rustc.Arguments;
  const Words Joined = joinValues(Run.Arguments);
  for (const std::string &Word : Joined)
    if (!startsWithAny(Word,
                       {"-o", "--out-dir=", "--emit=", "--json=", "--color=",
                        "--error-format=", "-Cincremental=", "-Csave-temps"}))
      All.push_back(Word);
  append(All,
         {"--out-dir", Run.Output, "--cap-lints=allow", "-Zverify-llvm-ir"});
  if (std::ranges::count(Joined, "--cap-lints") ||
      !valueOf(Joined, "--cap-lints=").empty())
    std::erase(All, "--cap-lints=allow");

  // Incremental builds cut a crate into other modules. Each starts afresh here.
  bool IsIncremental = !valueOf(Joined, "-Cincremental=").empty();
  if (IsIncremental)
    All.push_back("-Cincremental=" + (Run.Output / "incremental").string());
  std::string Kinds = emitted(Joined);
  // To write assembly, rustc would make one module of all, unless it is told.
  bool HasManyModules = !contains(Kinds, "asm") && !contains(Kinds, "llvm-") &&
                        !contains(Kinds, "obj");
  if (Run.WritesText && HasManyModules &&
      valueOf(Joined, "-Ccodegen-units=").empty())
    All.emplace_back(IsIncremental ? "-Ccodegen-units=256"
                                   : "-Ccodegen-units=16");
  All.push_back("--emit=" + (Run.WritesText ? "asm" : Kinds));

  // Both options have had other names.
  auto AddOneOf = [&](const std::string &Name, const std::string &Earlier) {
    All.push_back("-Z" +
                  (Run.Tools.offers("rustc", "-Zhelp", Name) ? Name : Earlier));
  };
  AddOneOf("no-parallel-backend", "no-parallel-llvm");
  if (Run.WritesText)
    AddOneOf("verbose-asm", "asm-comments");

  // In this mangling, all that depends on the compiler is in one hash at the
  // end.
  if (Run.NamesStably)
    append(All, {"-Zunstable-options", "-Csymbol-mangling-version=legacy"});
  if (!Run.Remarks.empty())
    append(All, {"-Cremark=loop-vectorize", "-Cremark=slp-vectorizer",
                 "-Zremark-dir=" + Run.Remarks.string()});

  // Without a shared LLVM, this is the only trace that there is.
  Rustc.CanTrace = Run.Tools.llvmLibrary().empty();
  if (Run.Traces && Rustc.CanTrace)
    All.emplace_back("-Cllvm-args=-print-pass-numbers");
  for (const Words &Options :
       {Run.LlvmOptions, Run.OptimizerOptions, Run.CodegenOptions})
    for (const std::string &Option : Options)
      All.push_back("-Cllvm-args=" + Option);
  return {Rustc};
}

static bool asksForDebugInfo(const Words &Arguments) {
  std::string_view Level = "0";
  for (const Words Joined = joinValues(Arguments);
       std::string_view Word : Joined)
    if (Word == "-g" || consume(Word, "-Cdebuginfo="))
      Level = isAnyOf(Word, {"0", "none"}) ? "0" : "2";
  return Level != "0";
}

const Compiler compiler::Rustc{.Name = "rustc",
                               .FileNames = "rustc",
                               .Steps = stepsOfRustc,
                               .WritesDebugInfo = asksForDebugInfo,
                               .VersionOption = "-vV"};

} // namespace passblame
