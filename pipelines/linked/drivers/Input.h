#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_INPUT_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_INPUT_H

#include "proto/request.pb.h"

#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSummaryIndex.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace passblame {

/// A valid module, in the state in which a stock tool hands it to its passes.
struct Input {
  std::unique_ptr<llvm::LLVMContext> Context;
  std::unique_ptr<llvm::Module> Module;
  /// For machine IR: holds the functions until a code generator wants them.
  std::unique_ptr<llvm::MIRParser> MachineFunctions;
  /// Null when opt has no target.
  std::unique_ptr<llvm::TargetMachine> Target;
  /// Why LLVM's loader dropped the module's debug info, if it did.
  std::string DiscardedDebugInfo;
  bool DiscardedTbaa = false;
  /// Set only in a ThinLTO backend.
  std::unique_ptr<llvm::ModuleSummaryIndex> Index;
  std::vector<std::string> Notes;
};

/// Reads \p Bytes as \p Tool would under the parsed flags. \p Bytes has to
/// outlive the result. From here on an error diagnostic ends the process.
llvm::Expected<Input> readInput(const std::string &Bytes, llvm::StringRef Name,
                                v1::Tool Tool, bool MayBeEmpty = false);

/// Reads a later version of an input into the context of the \p Earlier one.
llvm::Expected<std::unique_ptr<llvm::Module>>
readRevision(const std::string &Bytes, llvm::StringRef Name,
             const Input &Earlier);

} // namespace passblame

#endif
