#include "pipelines/linked/evaluator/machine/Aliasing.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Metadata.h"

using namespace llvm;

namespace passblame::evaluator {

/// Only a note shows this, between "it" and the place of the access.
constexpr const char *MayBreakStrictAliasing =
    "may break strict aliasing. If its output is wrong, that is the likely "
    "cause, so try -fno-strict-aliasing. It uses the same memory as two types";

uint32_t Bases::add(Entry New) {
  while (New.Outer > Any && !Entries[New.Outer].IsActive)
    New.Outer = Entries[New.Outer].Outer;
  Entries.push_back(New);
  return Entries.size() - 1;
}

static uint64_t numberAt(const MDNode &Node, unsigned N) {
  const auto *Number =
      N < Node.getNumOperands()
          ? mdconst::dyn_extract<ConstantInt>(Node.getOperand(N))
          : nullptr;
  return Number ? Number->getZExtValue() : 0;
}

/// The Language Reference describes only the format whose types start with a
/// name.
static bool isDescribed(const MDNode &Tag) {
  const auto *Base = dyn_cast<MDNode>(Tag.getOperand(0));
  return Base && Base->getNumOperands() &&
         isa_and_nonnull<MDString>(Base->getOperand(0));
}

/// Returns the types and offsets from that of \p Tag up to its root.
static SmallVector<std::pair<const MDNode *, uint64_t>>
ancestors(const MDNode &Tag) {
  SmallVector<std::pair<const MDNode *, uint64_t>> Path;
  const auto *Type = cast<MDNode>(Tag.getOperand(0));
  for (uint64_t Offset = numberAt(Tag, 2); Type;) {
    Path.emplace_back(Type, Offset);
    if (Type->getNumOperands() < 2)
      break;
    unsigned Member = 1;
    while (Member + 3 < Type->getNumOperands() &&
           numberAt(*Type, Member + 3) <= Offset)
      Member += 2;
    Offset -= numberAt(*Type, Member + 1);
    Type = dyn_cast<MDNode>(Type->getOperand(Member));
  }
  return Path;
}

static bool typesAlias(const MDNode &A, const MDNode &B) {
  if (!isDescribed(A) || !isDescribed(B))
    return false;
  auto FromA = ancestors(A), FromB = ancestors(B);
  return FromA.back().first != FromB.back().first ||
         is_contained(FromA, FromB.front()) ||
         is_contained(FromB, FromA.front());
}

SmallVector<CopiedField> fieldsOf(const MDNode &Struct) {
  SmallVector<CopiedField> Fields;
  for (unsigned N = 0; N + 2 < Struct.getNumOperands(); N += 3)
    if (const auto *Tag = dyn_cast_or_null<MDNode>(Struct.getOperand(N + 2));
        Tag && Tag->getNumOperands() >= 3 &&
        isa_and_nonnull<MDNode>(Tag->getOperand(0)))
      Fields.push_back({numberAt(Struct, N), numberAt(Struct, N + 1), Tag});
  return Fields;
}

static bool isInvariant(const AliasTags &Tags) {
  return Tags.IsInvariant ||
         (Tags.Type && isDescribed(*Tags.Type) && numberAt(*Tags.Type, 3));
}

void AliasChecker::declare(const MDNode &Scopes, uint32_t Time) {
  for (const MDOperand &Scope : Scopes.operands())
    ScopeStarts[Scope] = Time;
}

Conflict AliasChecker::compareScopes(const MDNode *Scopes,
                                     const MDNode *NoAlias,
                                     uint32_t Since) const {
  if (!Scopes || !NoAlias)
    return {};
  auto DomainOf = [](const MDOperand &Scope) {
    return cast<MDNode>(Scope)->getOperand(1).get();
  };
  for (const MDOperand &Scope : Scopes->operands()) {
    bool IsRuledOut = all_of(Scopes->operands(), [&](const MDOperand &Other) {
      return DomainOf(Other) != DomainOf(Scope) ||
             (is_contained(NoAlias->operands(), Other.get()) &&
              ScopeStarts.lookup(Other) <= Since);
    });
    // The vectoriser means its undeclared scopes for one run of a loop.
    if (IsRuledOut)
      return {"accesses memory against its alias scopes",
              ScopeStarts.contains(Scope)};
  }
  return {};
}

bool AliasChecker::breaksNoAlias(const Access &Old, const Access &New) const {
  auto IsAlone = [&](uint32_t Basis, uint32_t Other) {
    return Parameters.any(Basis, [&](const Bases::Entry &Own) {
      return Own.IsNoAlias && Own.Frame <= Old.Time &&
             !Parameters.any(Other,
                             [&](const Bases::Entry &E) { return &E == &Own; });
    });
  };
  return Old.Basis != New.Basis &&
         (IsAlone(Old.Basis, New.Basis) || IsAlone(New.Basis, Old.Basis));
}

Conflict AliasChecker::compare(const Access &Old, const Access &New,
                               bool IsLastWrite) {
  if (breaksNoAlias(Old, New))
    return {
        "accesses the memory of a noalias parameter through another pointer",
        Old.Basis != Bases::Any && New.Basis != Bases::Any};
  if (Old.Frame == New.Frame)
    for (auto [A, B] : {std::pair(&Old, &New), std::pair(&New, &Old)})
      if (Conflict Found =
              compareScopes(A->Tags.Scopes, B->Tags.NoAlias, Old.Time);
          Found.What)
        return Found;
  if (Old.Tags.Type && New.Tags.Type && Old.Tags.Type != New.Tags.Type) {
    auto [Known, IsNew] =
        TypesAlias.try_emplace({Old.Tags.Type, New.Tags.Type});
    if (IsNew)
      Known->second = typesAlias(*Old.Tags.Type, *New.Tags.Type);
    // In C, a write may give memory a new type.
    bool IsCertain = IsLastWrite && !New.IsWrite && isDescribed(*New.Tags.Type);
    if (!Known->second)
      return {IsCertain ? "reads memory as another type than it was written as"
                        : MayBreakStrictAliasing,
              IsCertain};
  }
  if (isInvariant(Old.Tags) != isInvariant(New.Tags))
    return {"changes invariant memory"};
  return {};
}

Conflict AliasChecker::check(const Access &New,
                             SmallVectorImpl<Access> &Earlier) {
  Conflict Worst;
  uint16_t NotRewritten = New.Bytes;
  for (const Access &Old : reverse(Earlier)) {
    if (!(Old.Bytes & New.Bytes) || !(Old.IsWrite || New.IsWrite))
      continue;
    Conflict Found =
        compare(Old, New, Old.IsWrite && (Old.Bytes & NotRewritten));
    Found.FollowsWrite = Old.IsWrite;
    if (Found.What && !Worst.IsCertain)
      Worst = Found;
    if (Old.IsWrite)
      NotRewritten &= ~Old.Bytes;
  }

  // One entry stands for all accesses that are alike, and were made together.
  Access Merged = New;
  erase_if(Earlier, [&](const Access &Old) {
    if (Old.IsWrite != New.IsWrite || Old.Basis != New.Basis ||
        Old.Tags != New.Tags)
      return false;
    if (Old.Time == New.Time && Old.Frame == New.Frame && !New.IsWrite)
      Merged.Bytes |= Old.Bytes;
    return !(Old.Bytes & ~Merged.Bytes);
  });
  constexpr size_t MaxEntries = 48;
  if (Earlier.size() == MaxEntries)
    Earlier.erase(Earlier.begin());
  Earlier.push_back(Merged);
  return Worst;
}

} // namespace passblame::evaluator
