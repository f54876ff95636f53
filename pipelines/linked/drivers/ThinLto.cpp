#include "pipelines/linked/drivers/ThinLto.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/Text.h"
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
    return reject(v1::REASON_INDEX_MISSING, {{"index", Request.thin_index()}});
  auto Index = getModuleSummaryIndex(*File);
  if (!Index)
    return reject(v1::REASON_INDEX_UNREADABLE,
                  {{"index", Request.thin_index()},
                   {"detail", toString(Index.takeError())}});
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
    return reject(
        v1::REASON_IMPORT_UNREADABLE,
        {{"file", Name}, {"version", std::to_string(LLVM_VERSION_MAJOR)}});
  if ((*Summary)->getModuleHash(Name) != Expected)
    return reject(v1::REASON_INDEX_STALE,
                  {{"index", IndexName}, {"file", Name}});
  return *Found;
}

Error importFunctions(const v1::Request &Request, StringRef Bytes, Input &In) {
  PhaseScope Reading(Phase::ReadingInput);
  if (Error Failed = readIndex(Request).moveInto(In.Index))
    return Failed;
  const std::string &Name = Request.module().name();
  // LLVM accepts this, and silently generates different code.
  if (!In.Index->modulePaths().contains(Name))
    return reject(v1::REASON_INDEX_LACKS_MODULE,
                  {{"index", Request.thin_index()}, {"file", Name}});

  MapVector<StringRef, BitcodeModule> Modules;
  for (const auto &Entry : In.Index->modulePaths()) {
    std::optional<MemoryBufferRef> File = Entry.first() == Name
                                              ? MemoryBufferRef(Bytes, Name)
                                              : sideFile(Entry.first());
    if (!File)
      return reject(v1::REASON_IMPORT_MISSING,
                    {{"index", Request.thin_index()}, {"file", Entry.first()}});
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
    return reject(v1::REASON_IMPORT_FAILS,
                  {{"file", Name}, {"detail", toString(std::move(Failed))}});

  std::string VerifierOutput;
  raw_string_ostream Stream(VerifierOutput);
  if (verifyModule(*In.Module, &Stream))
    return reject(v1::REASON_IMPORTS_FAIL_VERIFIER,
                  {{"file", Name}, {"detail", VerifierOutput}});
  return Error::success();
}

} // namespace passblame
