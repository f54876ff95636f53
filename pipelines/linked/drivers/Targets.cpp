#include "pipelines/linked/drivers/Targets.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/Stderr.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace passblame {

static void addLlcOptions(TargetOptions &Options) {
  Flags &Cli = flags();
  compat::disableArgABICheck(Options);
  Options.BinutilsVersion = TargetMachine::parseBinutilsVersion(Cli.Binutils);
  MCTargetOptions &MC = Options.MCOptions;
  MC.AsmVerbose = Cli.VerboseAsm;
  MC.PreserveAsmComments = Cli.KeepComments;
  MC.ShowMCEncoding = Cli.ShowEncoding;
  MC.IASSearchPaths = Cli.IncludeFolders;
  MC.SplitDwarfFile = Cli.SplitDwarfFile;
  MC.MCUseDwarfDirectory = MCTargetOptions::DefaultDwarfDirectory;
  if (Cli.DwarfDirectory.getNumOccurrences())
    MC.MCUseDwarfDirectory = Cli.DwarfDirectory
                                 ? MCTargetOptions::EnableDwarfDirectory
                                 : MCTargetOptions::DisableDwarfDirectory;
  std::optional<unsigned> Variant;
  if (Cli.AsmVariant.getNumOccurrences())
    Variant = Cli.AsmVariant;
  compat::setPrinterOptions(MC, Variant, Cli.PrinterOptions);
}

static Error createTarget(v1::Tool Tool, Triple Chosen, CodeGenOptLevel Level,
                          Input &In) {
  std::string Unused;
  const Target *Found =
      TargetRegistry::lookupTarget(codegen::getMArch(), Chosen, Unused);
  if (!Found)
    return reject(
        v1::REASON_UNKNOWN_TARGET,
        {{"version", LLVM_VERSION_STRING},
         {"target",
          codegen::getMArch().empty() ? Chosen.str() : codegen::getMArch()}});

  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(Chosen);
  if (Tool == v1::TOOL_LLC)
    addLlcOptions(Options);
  std::string Warnings = captureStderr([&] {
    In.Target.reset(Found->createTargetMachine(
        compat::triple(Chosen), codegen::getCPUStr(), codegen::getFeaturesStr(),
        Options, codegen::getExplicitRelocModel(),
        codegen::getExplicitCodeModel(), Level));
  });
  // Most targets ignore a misspelt -mcpu or -mattr, and say so only here.
  std::string Warning = excerpt(StringRef(Warnings).split('\n').first);
  if (!In.Target || !In.Target->getMCSubtargetInfo())
    return reject(v1::REASON_TARGET_SETUP_FAILS,
                  {{"target", Chosen.str()}, {"detail", Warning}});
  if (!Warning.empty())
    In.Notes.push_back(Warning);
  return Error::success();
}

Expected<std::optional<std::string>> chooseTarget(v1::Tool Tool,
                                                  StringRef ModuleTriple,
                                                  StringRef Layout, Input &In) {
  const Flags &Cli = flags();
  Triple Chosen(Cli.Triple.empty() ? ModuleTriple.str()
                                   : Triple::normalize(Cli.Triple));
  if (Tool == v1::TOOL_LLC) {
    // When opt runs first, -O belongs to opt.
    char Level = Cli.Levels.empty() || !Cli.Pipeline.empty()
                     ? static_cast<char>('0' + Cli.PipedLevel)
                     : *std::prev(Cli.Levels.end());
    if (Chosen.str().empty())
      Chosen = Triple(sys::getDefaultTargetTriple());
    if (Error Failed = createTarget(
            Tool, Chosen,
            CodeGenOpt::parseLevel(Level).value_or(CodeGenOptLevel::Default),
            In))
      return Failed;
    return In.Target->createDataLayout().getStringRepresentation();
  }

  // SPIR is an exchange format, for which no LLVM has a back end.
  bool HasTarget =
      !is_contained({"", "unknown"}, Chosen.getArchName()) && !Chosen.isSPIR();
  std::string March = codegen::getMArch();
  if (HasTarget && !March.empty() &&
      none_of(TargetRegistry::targets(),
              [&](const Target &Each) { return March == Each.getName(); }))
    In.Notes.push_back(toUtf8("-march=" + March +
                              " names no back end, so the passes run without a "
                              "target, as in opt"));
  else if (HasTarget)
    if (Error Failed = createTarget(
            Tool, Chosen,
            CodeGenOpt::getLevel(static_cast<int>(Cli.CodegenLevel))
                .value_or(CodeGenOptLevel::None),
            In))
      return Failed;
  if (!Cli.DataLayout.empty())
    return Cli.DataLayout.getValue();
  if (Layout.empty() && In.Target)
    return In.Target->createDataLayout().getStringRepresentation();
  return std::nullopt;
}

static std::string mostCommonValue(const Module &M, StringRef Attribute) {
  std::map<StringRef, unsigned> Counts{{"", 0}};
  for (const Function &F : M)
    if (F.hasFnAttribute(Attribute))
      ++Counts[F.getFnAttribute(Attribute).getValueAsString()];
  return max_element(Counts, less_second())->first.str();
}

void applyTargetFlags(v1::Tool Tool, Input &In) {
  Module &M = *In.Module;
  // clang sets these defaults for the functions that passes create, but the
  // module does not record them.
  if (flags().ReplaysClang) {
    M.getContext().setDefaultTargetCPU(mostCommonValue(M, "target-cpu"));
    M.getContext().setDefaultTargetFeatures(
        mostCommonValue(M, "target-features"));
  }
  if (Tool == v1::TOOL_LLC) {
    if (auto Model = M.getCodeModel();
        Model && !codegen::getExplicitCodeModel())
      In.Target->setCodeModel(*Model);
    if (auto Threshold = codegen::getExplicitLargeDataThreshold())
      In.Target->setLargeDataThreshold(*Threshold);
    if (codegen::getFloatABIForCalls() != FloatABI::Default)
      In.Target->Options.FloatABIType = codegen::getFloatABIForCalls();
  }
  if (Tool == v1::TOOL_LLC || Triple(M.getTargetTriple()).getArch())
    codegen::setFunctionAttributes(codegen::getCPUStr(),
                                   codegen::getFeaturesStr(), M);
  else
    codegen::setFunctionAttributes("", "", M);
}

Expected<TargetLibraryInfoImpl> libraryInfo(const Input &In) {
  const Flags &Cli = flags();
  Triple ModuleTriple(In.Module->getTargetTriple());
  TargetLibraryInfoImpl Library = compat::libraryInfo(
      ModuleTriple,
      In.Target ? In.Target->Options
                : codegen::InitTargetOptionsFromCodeGenFlags(ModuleTriple));
  if (Cli.DisableLibCalls) {
    Library.disableAllFunctions();
    return Library;
  }
  for (bool Enables : {false, true})
    for (const std::string &Name :
         Enables ? Cli.EnabledBuiltins : Cli.DisabledBuiltins) {
      LibFunc Builtin;
      if (!Library.getLibFunc(Name, Builtin))
        return reject(v1::REASON_UNKNOWN_BUILTIN, {{"function", Name}});
      if (Enables)
        Library.setAvailable(Builtin);
      else
        Library.setUnavailable(Builtin);
    }
  return Library;
}

} // namespace passblame
