// What attributes and metadata promise about a value or a call.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_RULES_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_RULES_H

#include "pipelines/linked/evaluator/values/Lane.h"
#include "pipelines/linked/evaluator/values/Shape.h"

#include "llvm/IR/Attributes.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/Support/ModRef.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace passblame::evaluator {

struct ValueRules {
  ValueRules() = default;
  ValueRules(llvm::AttributeSet Attributes, const llvm::DataLayout &Layout);
  /// From the metadata of a load or a call.
  explicit ValueRules(const llvm::Instruction &I);

  /// Makes \p Value poison if it breaks one of the next four rules.
  void apply(const Field &Type, Lane &Value) const;

  /// Covers every field below.
  uint64_t hash() const;

  bool IsNonNull = false;
  uint64_t Align = 1;
  llvm::FPClassTest NoFPClass = llvm::fcNone;
  /// It lies in one of them, if there are any.
  llvm::SmallVector<llvm::ConstantRange, 0> Ranges;

  /// To break these is undefined behaviour.
  bool IsNoUndef = false;
  uint64_t Dereferenceable = 0, DereferenceableOrNull = 0;

  /// The rest is for pointer parameters.
  std::optional<uint64_t> ByValSize;
  llvm::ModRefInfo Access = llvm::ModRefInfo::ModRef;
  bool IsNoAlias = false, IsNoCapture = false, IsReturned = false;
  bool IsDeadOnUnwind = false, IsDeadOnReturn = false;
  /// It is not captured, or only in part.
  bool IsNotStored = false;
  /// The bytes that the function writes before it reads them.
  llvm::SmallVector<llvm::ConstantRange, 0> Initialized;
  /// For an allocator: the parameter is the old object, or the alignment.
  bool IsAllocated = false, IsAlignment = false;
  /// It is passed in a way that the evaluator does not model.
  bool IsUnsupported = false;
};

/// The attributes of a function or of a call.
struct CallRules {
  CallRules() = default;
  CallRules(llvm::AttributeList Attributes, const llvm::DataLayout &Layout);

  const ValueRules &parameter(unsigned N) const;

  ValueRules Result;
  std::vector<ValueRules> Parameters;
  llvm::MemoryEffects Effects = llvm::MemoryEffects::unknown();
  bool NoUnwind = false, NoReturn = false, WillReturn = false, NoFree = false;
  bool NoRecurse = false;
  llvm::AllocFnKind Allocates = llvm::AllocFnKind::Unknown;
  /// The parameters whose product is the size of what it allocates.
  llvm::SmallVector<unsigned, 2> SizeParameters;
  /// Covers every field above.
  uint64_t Hash = 0;
};

/// A call obeys the attributes of its site, and those of its callee.
struct BothRules {
  const CallRules &Site, &Callee;

  bool has(bool CallRules::*Flag) const { return Site.*Flag || Callee.*Flag; }
  bool has(unsigned N, bool ValueRules::*Flag) const {
    return Site.parameter(N).*Flag || Callee.parameter(N).*Flag;
  }
  llvm::ArrayRef<llvm::ConstantRange> initialized(unsigned N) const {
    const auto &AtSite = Site.parameter(N).Initialized;
    return AtSite.empty() ? Callee.parameter(N).Initialized : AtSite;
  }
  llvm::MemoryEffects effects() const { return Site.Effects & Callee.Effects; }
  llvm::ModRefInfo access(unsigned N) const {
    return Site.parameter(N).Access & Callee.parameter(N).Access;
  }
  std::optional<uint64_t> byValSize(unsigned N) const {
    const std::optional<uint64_t> &AtSite = Site.parameter(N).ByValSize;
    return AtSite ? AtSite : Callee.parameter(N).ByValSize;
  }
};

} // namespace passblame::evaluator

#endif
