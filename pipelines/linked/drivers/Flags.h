// The options that live in opt and llc rather than in LLVM's libraries.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_FLAGS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_FLAGS_H

#include "proto/request.pb.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/PGOOptions.h"

#include <map>

namespace passblame {

struct Flags {
  using Switch = llvm::cl::opt<bool>;
  using Text = llvm::cl::opt<std::string>;
  using List = llvm::cl::list<std::string>;
  enum class Profile { None, Generate, Use, Sample };

  // Both tools.
  Text Passes{"passes"};
  llvm::cl::alias PassesAlias{"p", llvm::cl::aliasopt(Passes)};
  llvm::cl::list<char> Levels{"O", llvm::cl::Prefix};
  Text Triple{"mtriple"};
  Switch DisableVerify{"disable-verify"};
  Switch DiscardNames{"discard-value-names"};
  Switch DisableLibCalls{"disable-simplify-libcalls"};

  // opt's input and output.
  Text DataLayout{"data-layout"};
  Switch StripDebug{"strip-debug"};
  Switch StripNamedMetadata{"strip-named-metadata"};
  Switch DisableTypeMap{"disable-debug-info-type-map"};
  Switch WriteText{"S"};
  Switch WriteThinLto{"thinlto-bc"};
  Switch SplitLtoUnit{"thinlto-split-lto-unit"};
  Switch UnifiedLto{"unified-lto"};
  Switch WriteSummary{"module-summary"};
  Switch WriteHash{"module-hash"};
  bool BitcodeUseLists = true;
  bool TextUseLists = false;

  // opt's pipeline.
  Text AliasAnalyses{"aa-pipeline", llvm::cl::init("default")};
  List DisabledBuiltins{"disable-builtin"};
  List EnabledBuiltins{"enable-builtin"};
  llvm::cl::opt<unsigned> CodegenLevel{"codegen-opt-level"};
  Switch DisableUnrolling{"disable-loop-unrolling"};
  Switch LoopFusion{"enable-loopfusion"};
  Switch Debugify{"enable-debugify"};
  Switch DebugifyEach{"debugify-each"};
  Text Peephole{"passes-ep-peephole"};
  Text LateLoop{"passes-ep-late-loop-optimizations"};
  Text LoopEnd{"passes-ep-loop-optimizer-end"};
  Text ScalarLate{"passes-ep-scalar-optimizer-late"};
  Text CallGraphLate{"passes-ep-cgscc-optimizer-late"};
  Text VectorizerStart{"passes-ep-vectorizer-start"};
  Text VectorizerEnd{"passes-ep-vectorizer-end"};
  Text PipelineStart{"passes-ep-pipeline-start"};
  Text EarlySimplification{"passes-ep-pipeline-early-simplification"};
  Text OptimizerEarly{"passes-ep-optimizer-early"};
  Text OptimizerLast{"passes-ep-optimizer-last"};
  Text LtoEarly{"passes-ep-full-link-time-optimization-early"};
  Text LtoLast{"passes-ep-full-link-time-optimization-last"};

  // Profiles.
  llvm::cl::opt<Profile> ProfileKind{
      "pgo-kind",
      llvm::cl::values(
          clEnumValN(Profile::None, "nopgo", ""),
          clEnumValN(Profile::Generate, "pgo-instr-gen-pipeline", ""),
          clEnumValN(Profile::Use, "pgo-instr-use-pipeline", ""),
          clEnumValN(Profile::Sample, "pgo-sample-use-pipeline", ""))};
  llvm::cl::opt<llvm::PGOOptions::CSPGOAction> ContextProfileKind{
      "cspgo-kind",
      llvm::cl::values(clEnumValN(llvm::PGOOptions::NoCSAction, "nocspgo", ""),
                       clEnumValN(llvm::PGOOptions::CSIRInstr,
                                  "cspgo-instr-gen-pipeline", ""),
                       clEnumValN(llvm::PGOOptions::CSIRUse,
                                  "cspgo-instr-use-pipeline", ""))};
  llvm::cl::opt<llvm::PGOOptions::ColdFuncOpt> ColdFunctions{
      "pgo-cold-func-opt",
      llvm::cl::values(
          clEnumValN(llvm::PGOOptions::ColdFuncOpt::Default, "default", ""),
          clEnumValN(llvm::PGOOptions::ColdFuncOpt::OptSize, "optsize", ""),
          clEnumValN(llvm::PGOOptions::ColdFuncOpt::MinSize, "minsize", ""),
          clEnumValN(llvm::PGOOptions::ColdFuncOpt::OptNone, "optnone", ""))};
  Text ProfileFile{"profile-file"};
  Text ContextProfileFile{"cs-profilegen-file"};
  Text MemoryProfileFile{"memory-profile-file"};
  Text RemappingFile{"profile-remapping-file"};
  Switch DebugInfoForProfiling{"debug-info-for-profiling"};
  Switch PseudoProbes{"pseudo-probe-for-profiling"};

  // llc.
  Text Language{"x"};
  List RunPasses{"run-pass", llvm::cl::CommaSeparated};
  Text Binutils{"binutils-version"};
  Text SplitDwarfFile{"split-dwarf-file"};
  List IncludeFolders{"I"};
  List PrinterOptions{"M"};
  llvm::cl::opt<unsigned> AsmVariant{"output-asm-variant"};
  Switch VerboseAsm{"asm-verbose", llvm::cl::init(true)};
  Switch KeepComments{"preserve-as-comments", llvm::cl::init(true)};
  Switch ShowEncoding{"show-mc-encoding"};
  Switch DwarfDirectory{"dwarf-directory", llvm::cl::init(true)};

  /// The optimiser's pipeline, from -passes or -O, without white space.
  std::string Pipeline;
  /// llc's -O, when it comes after opt.
  unsigned PipedLevel = 2;
  std::optional<v1::Tuning> Tuning;
  /// Whether the request replays a clang command, that is, has an origin.
  bool ReplaysClang = false;
  /// As in v1::Task.
  std::map<unsigned, std::string> Toolchains;
  /// Notes for the user about options that were accepted but have no effect.
  std::vector<std::string> Notes;
};

/// Declares the options on first use.
Flags &flags();

/// Returns the given options that add debug info as the pipeline runs. They
/// would also add it to the run that must have none.
std::vector<llvm::cl::Option *> givenDebugifyOptions();

/// Parses the request's arguments, once per process.
llvm::Error parseFlags(const v1::Request &Request);

} // namespace passblame

#endif
