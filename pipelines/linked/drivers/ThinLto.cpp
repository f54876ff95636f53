#include "pipelines/linked/drivers/ThinLto.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/SideFiles.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Verifier.h"
#include "llvm/LTO/LTOBackend.h"

using namespace llvm;

namespace passblame {

static Expected<std::unique_ptr<ModuleSummaryIndex>>
readIndex(const v1::Request &Request) {
  std::optional<MemoryBufferRef> File = sideFile(Request.thin_index());
  if (!File)
    return invalidInput(Request.thin_index() + " is missing");
  auto Index = getModuleSummaryIndex(*File);
  if (!Index)
    return invalidInput(Request.thin_index() + " is not a ThinLTO index: " +
                        toString(Index.takeError()));
  return Index;
}

Error listImports(const v1::Request &Request, v1::Report &Report) {
  PhaseScope Reading(Phase::ReadingInput);
  auto Index = readIndex(Request);
  if (!Index)
    return Index.takeError();
  for (StringRef Path : (*Index)->modulePaths().keys())
    if (Path != Request.module().name())
      Report.add_imports(toUtf8(Path));
  sort(*Report.mutable_imports());
  return Error::success();
}

/// Returns the module in \p File, if it still has the hash that the index
/// recorded for it.
static Expected<BitcodeModule> findIndexedModule(MemoryBufferRef File,
                                                 const ModuleHash &Expected,
                                                 StringRef IndexName) {
  StringRef Name = File.getBufferIdentifier();
  auto Found = expectedToOptional(lto::findThinLTOModule(File));
  auto Summary = Found ? expectedToOptional(Found->getSummary()) : std::nullopt;
  if (!Summary)
    return invalidInput(Name + " is not ThinLTO bitcode that LLVM " +
                        Twine(LLVM_VERSION_MAJOR) + " can read");
  if ((*Summary)->getModuleHash(Name) != Expected)
    return invalidInput(IndexName + " is stale: " + Name +
                        " has changed since the thin link");
  return *Found;
}

Error importFunctions(const v1::Request &Request, StringRef Bytes, Input &In) {
  PhaseScope Reading(Phase::ReadingInput);
  if (Error Failed = readIndex(Request).moveInto(In.Index))
    return Failed;
  const std::string &Name = Request.module().name();
  // LLVM accepts this, and silently generates different code.
  if (!In.Index->modulePaths().contains(Name))
    return invalidInput(Request.thin_index() + " has no module called " + Name +
                        "; spell its path as the thin link did");

  MapVector<StringRef, BitcodeModule> Modules;
  for (const auto &Entry : In.Index->modulePaths()) {
    std::optional<MemoryBufferRef> File = Entry.first() == Name
                                              ? MemoryBufferRef(Bytes, Name)
                                              : sideFile(Entry.first());
    if (!File)
      return invalidInput(Request.thin_index() + " imports from " +
                          Entry.first() + ", which is missing");
    auto Module = findIndexedModule(*File, Entry.second, Request.thin_index());
    if (!Module)
      return Module.takeError();
    Modules.insert({Entry.first(), *Module});
  }

  DenseMap<StringRef, GVSummaryMapTy> Defined;
  In.Index->collectDefinedGVSummariesPerModule(Defined);
  lto::Config Settings;
  if (In.Target)
    Settings.RelocModel = In.Target->getRelocationModel();
  // Stop after importing. The passes run later, with and without debug info.
  Settings.PostImportModuleHook = [](unsigned, const Module &) {
    return false;
  };
  if (Error Failed = compat::thinBackend(Settings, *In.Module, *In.Index,
                                         Defined[Name], Modules))
    return invalidInput("importing into " + Name +
                        " fails: " + toString(std::move(Failed)));

  std::string VerifierOutput;
  raw_string_ostream Stream(VerifierOutput);
  if (verifyModule(*In.Module, &Stream))
    return invalidInput(Name +
                        " fails the verifier once it has its imports, "
                        "before any pass:\n" +
                        VerifierOutput);
  return Error::success();
}

} // namespace passblame
