// How to spell what the engine wants in the options of one kind of compiler.
// Each kind has a source file in this folder, and a line in Compilers.def.

#ifndef PASSBLAME_PIPELINES_STOCK_COMPILERS_COMPILER_H
#define PASSBLAME_PIPELINES_STOCK_COMPILERS_COMPILER_H

#include "pipelines/stock/Toolchain.h"
#include "pipelines/stock/process/ToolProcess.h"

#include <span>

namespace passblame {

using Words = std::vector<std::string>;

inline constexpr const char *Vectorizers = "loop-vectorize|slp-vectorizer";

/// What one run of the request needs.
struct Invocation {
  const Toolchain &Tools;
  const v1::Request &Request;
  /// Those of the request, without the options that print.
  Words Arguments;
  /// The module: as the request names it, in Folder, or a temporary file by its
  /// full path. With Request.place, the arguments name the input.
  std::string Input;
  std::filesystem::path Folder;
  /// An empty folder for what the compiler writes. Its subfolders are ignored.
  std::filesystem::path Output;
  /// Options of LLVM's libraries: for both stages, and for each of them.
  Words LlvmOptions, OptimizerOptions, CodegenOptions;

  /// Print a line as each of the optimiser's passes starts.
  bool Traces = false;
  bool VerifiesEach = false;
  /// Write IR as text, or assembly with its comments.
  bool WritesText = false;
  /// Write IR as bitcode in any case. What limits dumps to some functions would
  /// cut text short too.
  bool WritesBitcode = false;
  /// The module is a twin, so the command must not add debug info of its own.
  bool IsTwin = false;
  /// Write the optimiser's result as bitcode, if the compiler can read that.
  bool OnlyOptimizes = false;
  /// Name functions so that those of two compilers can be paired.
  bool NamesStably = false;
  /// Write an object file in place of assembly.
  bool WritesObject = false;
  /// If set, the folder for the remarks of the two vectorisers, as YAML.
  std::filesystem::path Remarks;

  /// Returns all lists of options, with \p Flag, such as -mllvm, before each.
  Words optionsAfter(const std::string &Flag) const;
};

/// One program of a run.
struct Step {
  Words Arguments;
  /// The kind of program, if it is not the request's.
  const char *Program = nullptr;
  /// NAME=VALUE.
  Words Environment;
  /// The file on its standard input, if any.
  std::string Stdin;
  /// Whether the arguments make it trace, and verify after each pass, if the
  /// invocation asks for that. If not, the engine tries its preloaded library.
  bool CanTrace = false, CanVerifyEach = false;
};

struct Compiler {
  /// As in Request.compiler, and the program's usual file name.
  const char *Name;
  /// A regular expression for its file names, without a suffix such as -17.
  const char *FileNames;
  /// Most have one step. It must verify the IR once, use one thread, and write
  /// nothing outside the folder of the output.
  std::vector<Step> (*Steps)(const Invocation &);
  /// Returns the arguments with which it reads \p Input, verifies that, and
  /// writes it as text. Null if it cannot read IR.
  Words (*PrintModule)(const Words &Arguments, const std::string &Input,
                       const std::string &Output) = nullptr;
  /// If it cannot read IR: whether its arguments ask for debug info.
  bool (*WritesDebugInfo)(const Words &Arguments) = nullptr;
  /// It has to print the version of LLVM.
  const char *VersionOption = "--version";
};

namespace compiler {
#define COMPILER(Name) extern const Compiler Name;
#include "pipelines/stock/compilers/Compilers.def"
#undef COMPILER
} // namespace compiler

std::span<const Compiler *const> compilers();
/// Null if the request names an unknown kind.
const Compiler *compilerOf(const v1::Request &Request);

/// A log must have only what the engine has asked for.
Words withoutPrintOptions(const Words &Arguments);

inline void append(Words &To, const Words &More) {
  To.insert(To.end(), More.begin(), More.end());
}

} // namespace passblame

#endif
