// Everything that differs between the supported LLVM versions.

#ifndef PASSBLAME_PIPELINES_LINKED_COMPAT_H
#define PASSBLAME_PIPELINES_LINKED_COMPAT_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/LiveStacks.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/PGOOptions.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/ThinLTOBitcodeWriter.h"
#include "llvm/Transforms/ObjCARC.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

// The qualifier of OptPassGate::shouldRunPass, which became const in LLVM 21.
#if LLVM_VERSION_MAJOR >= 21
#define PASSBLAME_GATE_CONST const
#else
#define PASSBLAME_GATE_CONST
#endif

namespace passblame::compat {

#if LLVM_VERSION_MAJOR >= 20
using CodeGenTarget = llvm::TargetMachine;
using LiveStacksPass = llvm::LiveStacksWrapperLegacy;
inline llvm::LiveStacks &liveStacks(LiveStacksPass &P) { return P.getLS(); }

/// Runs the machine verifier, which prints its errors to standard error.
inline bool isValid(const llvm::MachineFunction &MF, llvm::Pass *Analyses) {
  return MF.verify(Analyses, nullptr, &llvm::errs(), /*AbortOnError=*/false);
}

inline void disableArgABICheck(llvm::TargetOptions &Options) {
  Options.VerifyArgABICompliance = 0;
}

/// Adds the passes that clang runs before the code generator when it optimises.
inline void addClangPasses(llvm::legacy::PassManagerBase &) {}

inline bool hasSameSign(const llvm::Instruction &I) {
  const auto *Compare = llvm::dyn_cast<llvm::ICmpInst>(&I);
  return Compare && Compare->hasSameSign();
}
#else
using CodeGenTarget = llvm::LLVMTargetMachine;
using LiveStacksPass = llvm::LiveStacks;
inline llvm::LiveStacks &liveStacks(LiveStacksPass &P) { return P; }

inline bool isValid(const llvm::MachineFunction &MF, llvm::Pass *Analyses) {
  return MF.verify(Analyses, nullptr, /*AbortOnError=*/false);
}

inline void disableArgABICheck(llvm::TargetOptions &) {}

inline void addClangPasses(llvm::legacy::PassManagerBase &Passes) {
  Passes.add(llvm::createObjCARCContractPass());
}

inline bool hasSameSign(const llvm::Instruction &) { return false; }
#endif

/// Runs the ThinLTO backend: imports what \p Index names, and continues until a
/// hook in \p Settings stops it.
inline llvm::Error
thinBackend(const llvm::lto::Config &Settings, llvm::Module &M,
            const llvm::ModuleSummaryIndex &Index,
            const llvm::GVSummaryMapTy &Defined,
            llvm::MapVector<llvm::StringRef, llvm::BitcodeModule> &Modules) {
#if LLVM_VERSION_MAJOR >= 20
  llvm::FunctionImporter::ImportIDTable Ids;
  llvm::FunctionImporter::ImportMapTy Imports(Ids);
  llvm::lto::initImportList(M, Index, Imports);
  return llvm::lto::thinBackend(Settings, 0, nullptr, M, Index, Imports,
                                Defined, &Modules, /*CodeGenOnly=*/false);
#else
  llvm::FunctionImporter::ImportMapTy Imports;
  llvm::lto::initImportList(M, Index, Imports);
  return llvm::lto::thinBackend(Settings, 0, nullptr, M, Index, Imports,
                                Defined, &Modules);
#endif
}

/// A triple in the form that Module and Target take.
#if LLVM_VERSION_MAJOR >= 21
inline llvm::Triple triple(const llvm::Triple &T) { return T; }

inline bool usesDebugRecords(const llvm::BasicBlock &) { return true; }

inline void setPrinterOptions(llvm::MCTargetOptions &Options,
                              std::optional<unsigned> Variant,
                              const std::vector<std::string> &Printer) {
  Options.OutputAsmVariant = Variant;
  Options.InstPrinterOptions = Printer;
}

template <typename Callback>
void registerVectorizerEndCallback(llvm::PassBuilder &Builder,
                                   Callback Insert) {
  Builder.registerVectorizerEndEPCallback(Insert);
}

inline bool capturesNothing(llvm::AttributeSet Attributes) {
  return llvm::capturesNothing(Attributes.getCaptureInfo());
}

/// Whether a copy of the pointer that is left in memory may be used for access.
inline bool mayBeStored(llvm::AttributeSet Attributes) {
  return llvm::capturesFullProvenance(
      Attributes.getCaptureInfo().getOtherComponents());
}
#else
inline std::string triple(const llvm::Triple &T) { return T.str(); }

inline bool usesDebugRecords(const llvm::BasicBlock &Block) {
  return Block.IsNewDbgInfoFormat;
}

inline void setPrinterOptions(llvm::MCTargetOptions &, std::optional<unsigned>,
                              const std::vector<std::string> &) {}

template <typename Callback>
void registerVectorizerEndCallback(llvm::PassBuilder &, Callback) {}

inline bool capturesNothing(llvm::AttributeSet Attributes) {
  return Attributes.hasAttribute(llvm::Attribute::NoCapture);
}

inline bool mayBeStored(llvm::AttributeSet Attributes) {
  return !capturesNothing(Attributes);
}
#endif

#if LLVM_VERSION_MAJOR >= 22
/// Whether libLLVM declares -preserve-*-uselistorder, rather than opt.
inline constexpr bool LibraryHasUseListFlags = true;

inline llvm::PGOOptions emptyProfileOptions() { return {"", "", "", ""}; }

inline llvm::ThinLTOBitcodeWriterPass thinLtoWriter(llvm::raw_ostream &Out) {
  return {Out, nullptr, /*ShouldPreserveUseListOrder=*/true};
}

inline void setLoopFusion(llvm::PipelineTuningOptions &Tuning, bool On) {
  Tuning.LoopFusion = On;
}

inline llvm::TargetLibraryInfoImpl libraryInfo(const llvm::Triple &T,
                                               const llvm::TargetOptions &O) {
  return llvm::TargetLibraryInfoImpl(T, O.VecLib);
}

inline void addRuntimeLibrary(llvm::ModuleAnalysisManager &Analyses,
                              const llvm::Triple &T,
                              const llvm::TargetOptions &O) {
  Analyses.registerPass([&] {
    return llvm::RuntimeLibraryAnalysis(T, O.ExceptionModel, O.FloatABIType,
                                        O.EABIVersion, O.MCOptions.ABIName,
                                        O.VecLib);
  });
}

inline void addRuntimeLibrary(llvm::legacy::PassManagerBase &Passes,
                              const llvm::Triple &T,
                              const llvm::TargetOptions &O) {
  Passes.add(new llvm::RuntimeLibraryInfoWrapper(
      T, O.ExceptionModel, O.FloatABIType, O.EABIVersion, O.MCOptions.ABIName,
      O.VecLib));
}
#else
inline constexpr bool LibraryHasUseListFlags = false;

inline llvm::PGOOptions emptyProfileOptions() {
  return {"", "", "", "", llvm::vfs::getRealFileSystem()};
}

inline llvm::ThinLTOBitcodeWriterPass thinLtoWriter(llvm::raw_ostream &Out) {
  return {Out, nullptr};
}

inline void setLoopFusion(llvm::PipelineTuningOptions &, bool) {}

inline llvm::TargetLibraryInfoImpl libraryInfo(const llvm::Triple &T,
                                               const llvm::TargetOptions &) {
  return llvm::TargetLibraryInfoImpl(T);
}

template <typename Manager>
void addRuntimeLibrary(Manager &, const llvm::Triple &,
                       const llvm::TargetOptions &) {}
#endif

} // namespace passblame::compat

#endif
