#include "pipelines/linked/drivers/Input.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/ParseErrors.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/Targets.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/WholeProgramDevirt.h"

using namespace llvm;

namespace passblame {
namespace {

struct Diagnostics final : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() != DS_Error && Info.getSeverity() != DS_Warning)
      return true;
    std::string Text;
    raw_string_ostream Stream(Text);
    DiagnosticPrinterRawOStream Printer(Stream);
    Info.print(Printer);
    if (Info.getSeverity() == DS_Error)
      recordAndExit(ExitCause::Refusal, Text);
    if (Info.getKind() == DK_DebugMetadataVersion)
      Discarded = "its format is outdated";
    if (Info.getKind() == DK_DebugMetadataInvalid)
      Discarded = "it is broken";
    return true;
  }

  std::string Discarded;
};

} // namespace

static Error parse(MemoryBufferRef Buffer, v1::Tool Tool, Input &In) {
  const Flags &Cli = flags();
  Error TargetError = Error::success();
  auto ChooseLayout = [&](StringRef Triple, StringRef Layout) {
    ErrorAsOutParameter Out(&TargetError);
    Expected<std::optional<std::string>> Chosen =
        chooseTarget(Tool, Triple, Layout, In);
    if (Chosen)
      return *Chosen;
    TargetError = Chosen.takeError();
    return std::optional<std::string>();
  };

  SMDiagnostic Problem;
  bool IsMachineIR =
      Cli.Language == "mir" ||
      (Cli.Language.empty() && Buffer.getBufferIdentifier().ends_with(".mir"));
  if (IsMachineIR && Tool != v1::TOOL_LLC)
    return joinErrors(std::move(TargetError),
                      reject(v1::REASON_MACHINE_IR_NEEDS_LLC,
                             {{"file", Buffer.getBufferIdentifier()}}));
  if (IsMachineIR) {
    In.MachineFunctions = createMIRParser(
        MemoryBuffer::getMemBuffer(Buffer), *In.Context, [](Function &F) {
          codegen::setFunctionAttributes(codegen::getCPUStr(),
                                         codegen::getFeaturesStr(), F);
        });
    if (In.MachineFunctions)
      In.Module = In.MachineFunctions->parseIRModule(ChooseLayout);
  } else {
    In.Module =
        parseIR(Buffer, Problem, *In.Context, ParserCallbacks(ChooseLayout));
  }
  if (TargetError)
    return TargetError;
  if (!In.Module)
    return explainParseError(Buffer, Problem);
  return Error::success();
}

static void applyOptFlags(Module &M) {
  const Flags &Cli = flags();
  if (Cli.StripDebug)
    StripDebugInfo(M);
  while (Cli.StripNamedMetadata && !M.named_metadata_empty())
    M.eraseNamedMetadata(&*M.named_metadata_begin());
  updateVCallVisibilityInModule(M, /*WholeProgramVisibilityEnabledInLTO=*/false,
                                {}, /*ValidateAllVtablesHaveTypeInfos=*/false,
                                [](StringRef) { return true; });
  if (Cli.WriteThinLto && !M.getModuleFlag("EnableSplitLTOUnit"))
    M.addModuleFlag(Module::Error, "EnableSplitLTOUnit", Cli.SplitLtoUnit);
  if (Cli.WriteThinLto && Cli.UnifiedLto && !M.getModuleFlag("UnifiedLTO"))
    M.addModuleFlag(Module::Error, "UnifiedLTO", 1);
}

static MemoryBufferRef withoutByteOrderMark(StringRef Content, StringRef Name) {
  Content.consume_front("\xEF\xBB\xBF");
  return {Content, Name};
}

static Error checkIsValid(const Module &M, StringRef Name) {
  std::string Output;
  raw_string_ostream Stream(Output);
  if (!verifyModule(M, &Stream))
    return Error::success();
  return reject(v1::REASON_INPUT_FAILS_VERIFIER,
                {{"file", Name}, {"detail", Output}});
}

Expected<Input> readInput(const std::string &Bytes, StringRef Name,
                          v1::Tool Tool, bool MayBeEmpty) {
  PhaseScope Reading(Phase::ReadingInput);
  const Flags &Cli = flags();
  MemoryBufferRef Buffer = withoutByteOrderMark(Bytes, Name);

  Input In;
  In.Context = std::make_unique<LLVMContext>();
  In.Context->setDiscardValueNames(Cli.DiscardNames);
  if (Tool == v1::TOOL_OPT && !Cli.DisableTypeMap)
    In.Context->enableDebugTypeODRUniquing();
  auto Handler = std::make_unique<Diagnostics>();
  const Diagnostics &Diagnosed = *Handler;
  In.Context->setDiagnosticHandler(std::move(Handler));

  if (Error Failed = parse(Buffer, Tool, In))
    return Failed;
  if (!In.MachineFunctions && !MayBeEmpty)
    if (Error Failed = checkHasContent(Buffer, *In.Module))
      return Failed;
  if (!In.MachineFunctions && lacksAttributes(Buffer.getBuffer()))
    In.Notes.emplace_back(
        "the module lacks its `attributes` lines, as when Compiler Explorer "
        "filters it, so its functions have no attributes or target features");
  In.DiscardedDebugInfo = Diagnosed.Discarded;
  Module &M = *In.Module;
  if (!Cli.Triple.empty())
    M.setTargetTriple(compat::triple(Triple(Triple::normalize(Cli.Triple))));

  if (Error Failed = checkIsValid(M, Name))
    return Failed;

  if (Tool == v1::TOOL_OPT)
    applyOptFlags(M);
  applyTargetFlags(Tool, In);
  return In;
}

Expected<std::unique_ptr<Module>>
readRevision(const std::string &Bytes, StringRef Name, const Input &Earlier) {
  PhaseScope Reading(Phase::ReadingInput);
  MemoryBufferRef Buffer = withoutByteOrderMark(Bytes, Name);
  auto ChooseLayout = [&](StringRef, StringRef Own) {
    return Own.empty() ? Earlier.Module->getDataLayoutStr() : Own.str();
  };
  SMDiagnostic Problem;
  std::unique_ptr<Module> M =
      parseIR(Buffer, Problem, *Earlier.Context, ParserCallbacks(ChooseLayout));
  if (!M)
    return explainParseError(Buffer, Problem);
  if (Error Failed = checkIsValid(*M, Name))
    return Failed;
  return M;
}

} // namespace passblame
