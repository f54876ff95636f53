// The evaluator's own copy of a function. It stays as it is while a pass edits
// the original, and making it adds no use to any value, which could change what
// the passes do.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_CODE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_CODE_H

#include "pipelines/linked/evaluator/code/Rules.h"
#include "pipelines/linked/evaluator/values/Operations.h"

#include "llvm/Analysis/TargetLibraryInfo.h"

namespace passblame::evaluator {

/// Where a value's lanes are: in its function's frame, or among its constants.
struct Operand {
  const Shape *Type = nullptr;
  uint32_t Slot = 0;
  bool IsConstant = false;
};

/// The metadata by which an access promises not to alias others.
struct AliasTags {
  const llvm::MDNode *Type = nullptr, *Scopes = nullptr, *NoAlias = nullptr;
  /// It promises that the memory does not change, for some time.
  bool IsInvariant = false;
  /// For a copy: the offset, the size and the type of each field.
  const llvm::MDNode *Fields = nullptr;

  bool operator==(const AliasTags &) const = default;
};

/// An instruction.
struct Op {
  /// The opcode of an instruction that the evaluator cannot run.
  static constexpr unsigned Unsupported = 0;
  /// The operand bundles of an assume.
  enum Assumption : int64_t {
    Aligned,
    NonNull,
    Dereferenceable,
    NoUndef,
    Other
  };

  unsigned Opcode = Unsupported;
  /// The predicate, intrinsic or atomic operation, or whether a landing pad is
  /// a cleanup.
  unsigned Kind = 0;
  Flags Has;
  uint32_t Block = 0;
  Operand Result;
  /// The callee is the last operand of a call, unless it is an intrinsic.
  llvm::SmallVector<Operand, 2> Operands;
  /// A terminator's successors, a phi's blocks, the scale of each index, a
  /// shuffle's mask, the first lane of a member, an alloca's element size, or
  /// for each bundle an Assumption and how many operands it has.
  llvm::SmallVector<int64_t, 2> Numbers;
  uint64_t Align = 1;
  /// The attributes of a call, and of the intrinsic if it calls one.
  const CallRules *Site = nullptr, *Intrinsic = nullptr;
  /// Null unless metadata promises something about the result.
  const ValueRules *Metadata = nullptr;
  AliasTags Aliasing;
  /// A hash of what matters but cannot be run: the text of inline assembly, or
  /// an atomic ordering. Zero if there is none.
  uint64_t Unseen = 0;
  /// Covers it and what its operands are, but not where it is.
  uint64_t Hash = 0;

  bool isTerminator() const { return llvm::Instruction::isTerminator(Opcode); }
};

struct Code {
  llvm::ArrayRef<Op> block(unsigned N) const {
    return llvm::ArrayRef(Ops).slice(BlockStarts[N],
                                     BlockStarts[N + 1] - BlockStarts[N]);
  }
  unsigned blocks() const { return BlockStarts.size() - 1; }

  /// One for each instruction, in their order.
  std::vector<Op> Ops;
  /// It ends with the number of ops.
  std::vector<uint32_t> BlockStarts;
  std::vector<Lane> Constants;
  llvm::SmallVector<Operand, 2> Parameters;
  const Shape *Result = nullptr;
  uint32_t Slots = 0;
  bool MayUseNull = false;
  /// One of its constants is undef.
  bool HasUndef = false;
  /// The symbols that it names.
  std::vector<ObjectId> References;
};

/// The initial value of a global variable.
struct Image {
  /// An address, or a run of bytes that are each \p Value.
  struct Part {
    uint64_t Offset = 0, Size = 0;
    Lane Value;
  };
  /// Zeros follow.
  std::vector<uint8_t> Bytes;
  /// In order. They take the place of the bytes.
  std::vector<Part> Parts;
};

/// A function or a global variable.
struct Symbol {
  ObjectId Id = 0;
  std::string Name;
  /// Equal for two versions that do the same in the same way.
  uint64_t Hash = 0;
  bool IsInternal = false;
  /// It may share its address with another symbol.
  bool MayBeMerged = false;

  /// Null for a variable.
  const CallRules *Rules = nullptr;
  /// Null for a declaration.
  std::unique_ptr<Code> Body;
  /// Set if LLVM knows what a function of this name and type does.
  std::optional<llvm::LibFunc> Library;

  bool IsConstant = false;
  /// Missing if another module decides it.
  std::optional<uint64_t> Size;
  uint64_t Align = 1;
  /// Null if another module decides it.
  std::unique_ptr<Image> Initial;
};

/// Passes lower some operations to calls of the run time, whose names are
/// reserved.
inline bool isOfRunTime(const Symbol &Function) {
  return !Function.Body && Function.Name.starts_with("_") &&
         !Function.Name.starts_with("_Z") && !Function.Name.starts_with("_R");
}

inline bool isDefined(const Symbol *Function) {
  return Function && Function->Body;
}

inline bool areCalledAlike(const Symbol *Before, const Symbol *After) {
  auto Hash = [](const Operand &Parameter) { return Parameter.Type->Hash; };
  if (!isDefined(Before) || !isDefined(After))
    return false;
  return Before->Body->Result->Hash == After->Body->Result->Hash &&
         std::ranges::equal(Before->Body->Parameters, After->Body->Parameters,
                            {}, Hash, Hash);
}

} // namespace passblame::evaluator

#endif
