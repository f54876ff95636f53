// Finds accesses that break what noalias, !tbaa, alias scopes and invariants
// promise. LLVM's own alias analysis is among the code to be judged.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_MACHINE_ALIASING_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_MACHINE_ALIASING_H

#include "pipelines/linked/evaluator/code/Code.h"

namespace passblame::evaluator {

/// The parameters that pointers are based on. Each entry is a parameter of one
/// call, and leads to the one that its argument was based on. Entry 0 is none.
class Bases {
public:
  struct Entry {
    uint32_t Outer = 0;
    /// When the call started.
    uint32_t Frame = 0;
    llvm::ModRefInfo Access = llvm::ModRefInfo::ModRef;
    bool IsNoAlias = false, IsNoCapture = false, IsNotStored = false;
    /// The call has not ended.
    bool IsActive = true;
  };
  /// For a pointer that was made from an integer, and may be based on anything.
  static constexpr uint32_t Any = 1;

  void reset() { Entries.assign(2, {.IsActive = false}); }
  uint32_t size() const { return Entries.size(); }
  uint32_t add(Entry New);
  void end(uint32_t N) { Entries[N].IsActive = false; }

  /// Whether \p Holds for an active parameter that \p Basis leads to.
  bool any(uint32_t Basis, auto Holds) const {
    for (; Basis; Basis = Entries[Basis].Outer)
      if (Entries[Basis].IsActive && Holds(Entries[Basis]))
        return true;
    return false;
  }

private:
  std::vector<Entry> Entries;
};

struct Access {
  /// The bytes of its page, as a mask.
  uint16_t Bytes = 0;
  bool IsWrite = false;
  uint32_t Basis = 0;
  /// When it was made, and when the function that has its tags started.
  uint32_t Time = 0, Frame = 0;
  AliasTags Tags;
};

struct Conflict {
  /// Such as "reads memory as another type than it was written".
  const char *What = nullptr;
  /// Otherwise LLVM's documents leave room for doubt, or its front ends do it
  /// on purpose.
  bool IsCertain = false;
  /// The earlier of the two accesses is a write.
  bool FollowsWrite = false;
};

class AliasChecker {
public:
  explicit AliasChecker(const Bases &Parameters) : Parameters(Parameters) {}

  void reset() { ScopeStarts.clear(); }
  /// A scope's promises hold only between two of its declarations.
  void declare(const llvm::MDNode &Scopes, uint32_t Time);
  /// Adds \p New to the \p Earlier accesses of its page.
  Conflict check(const Access &New, llvm::SmallVectorImpl<Access> &Earlier);

private:
  Conflict compare(const Access &Old, const Access &New, bool IsLastWrite);
  bool breaksNoAlias(const Access &Old, const Access &New) const;
  Conflict compareScopes(const llvm::MDNode *Scopes,
                         const llvm::MDNode *NoAlias, uint32_t Since) const;

  const Bases &Parameters;
  llvm::DenseMap<const llvm::Metadata *, uint32_t> ScopeStarts;
  llvm::DenseMap<std::pair<const llvm::MDNode *, const llvm::MDNode *>, bool>
      TypesAlias;
};

struct CopiedField {
  uint64_t Offset, Size;
  const llvm::MDNode *Type;
};
/// Reads a !tbaa.struct, which the verifier does not check.
llvm::SmallVector<CopiedField> fieldsOf(const llvm::MDNode &Struct);

} // namespace passblame::evaluator

#endif
