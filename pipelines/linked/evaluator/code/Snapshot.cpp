#include "pipelines/linked/evaluator/code/Snapshot.h"

#include "pipelines/linked/evaluator/code/Translate.h"

#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace passblame::evaluator {

Snapshot::Snapshot(const Module &M)
    : Layout(M.getDataLayout()), Libraries(Triple(M.getTargetTriple())) {}

ObjectId Snapshot::idOf(const GlobalObject &Named) {
  ObjectId &Id = Named.hasName() ? Ids[Named.getName()] : UnnamedIds[&Named];
  if (!Id) {
    Id = objectId(Space::Symbol, Current.size());
    Current.emplace_back();
  }
  return Id;
}

/// A pass on one function may declare or annotate another, add a table, or
/// align a variable. Both sides get the annotation and the alignment: they come
/// from what LLVM knows of a library, or are LLVM's to choose.
ObjectId Snapshot::mention(const GlobalObject &Named) {
  ObjectId Id = idOf(Named);
  Symbol *Known = Current[indexOf(Id)].get();
  const auto *F = dyn_cast<Function>(&Named);
  if (!Known)
    Mentioned.push_back(&Named);
  else if (!F)
    Known->Align =
        std::max(Known->Align, Named.getPointerAlignment(Layout).value());
  else if (F->isDeclaration() && Known->Rules && !Known->Body)
    Known->Rules = rulesOf(F->getAttributes());
  return Id;
}

void Snapshot::copy(const GlobalObject &Named) {
  auto New = std::make_unique<Symbol>();
  New->Id = mention(Named);
  New->Name = Named.getName();
  New->IsInternal = Named.hasLocalLinkage();
  New->MayBeMerged = Named.hasAtLeastLocalUnnamedAddr();
  if (const auto *F = dyn_cast<Function>(&Named)) {
    New->Rules = rulesOf(F->getAttributes());
    if (LibFunc Known{}; !New->IsInternal && Libraries.getLibFunc(*F, Known))
      New->Library = Known;
    if (!F->isDeclaration())
      translate(*F, *this, *New);
  } else if (const auto *Variable = dyn_cast<GlobalVariable>(&Named)) {
    translate(*Variable, *this, *New);
  }

  Symbol *Old = Current[indexOf(New->Id)].get();
  if (Old && Old->Hash == New->Hash && !Old->Rules == !New->Rules) {
    Old->IsInternal = New->IsInternal;
    Old->MayBeMerged = New->MayBeMerged;
    Old->Library = New->Library;
    return;
  }
  ObjectId Id = New->Id;
  replace(Id, std::move(New));
}

void Snapshot::replace(ObjectId Id, std::unique_ptr<Symbol> New) {
  Earlier.try_emplace(Id, std::exchange(Current[indexOf(Id)], std::move(New)));
}

void Snapshot::copyMentioned() {
  while (!Mentioned.empty())
    if (const GlobalObject *Next = Mentioned.pop_back_val();
        !find(idOf(*Next), Side::After))
      copy(*Next);
}

void Snapshot::update(const Function &F) {
  copy(F);
  copyMentioned();
}

void Snapshot::updateAll(const Module &M,
                         function_ref<bool(const Function &)> IsKept) {
  DenseSet<ObjectId> Present;
  for (const GlobalObject &Each : M.global_objects()) {
    if (const auto *F = dyn_cast<Function>(&Each);
        !F || !(F->isIntrinsic() || IsKept(*F)))
      copy(Each);
    Present.insert(idOf(Each));
  }
  Mentioned.clear();
  for (const std::unique_ptr<Symbol> &Each : Current)
    if (Each && !Present.contains(Each->Id))
      replace(Each->Id, nullptr);
}

SmallVector<ObjectId> Snapshot::changed() const {
  return to_vector_of<ObjectId>(make_first_range(Earlier));
}

const Symbol *Snapshot::find(ObjectId Id, Side When) const {
  if (When == Side::Before)
    if (auto Old = Earlier.find(Id); Old != Earlier.end())
      return Old->second.get();
  return indexOf(Id) < Current.size() ? Current[indexOf(Id)].get() : nullptr;
}

const Symbol *Snapshot::find(StringRef Name) const {
  ObjectId Id = Ids.lookup(Name);
  return Id ? find(Id, Side::After) : nullptr;
}

SmallVector<ObjectId> Snapshot::usersOf(ObjectId Id) const {
  SmallVector<ObjectId> Users;
  for (const std::unique_ptr<Symbol> &Each : Current)
    if (Each && Each->Body &&
        std::ranges::binary_search(Each->Body->References, Id))
      Users.push_back(Each->Id);
  return Users;
}

const Shape *Snapshot::shapeOf(Type *T) {
  std::unique_ptr<Shape> &Known = Shapes[T];
  if (!Known)
    Known = std::make_unique<Shape>(T, Layout);
  return Known.get();
}

const CallRules *Snapshot::rulesOf(AttributeList Attributes) {
  std::unique_ptr<CallRules> &Known =
      AttributeRules[Attributes.getRawPointer()];
  if (!Known)
    Known = std::make_unique<CallRules>(Attributes, Layout);
  return Known.get();
}

const ValueRules *Snapshot::rulesOf(const Instruction &I) {
  if (!I.hasMetadataOtherThanDebugLoc())
    return nullptr;
  SmallVector<const MDNode *, 6> Nodes;
  for (unsigned Kind :
       {LLVMContext::MD_range, LLVMContext::MD_nonnull, LLVMContext::MD_align,
        LLVMContext::MD_noundef, LLVMContext::MD_dereferenceable,
        LLVMContext::MD_dereferenceable_or_null})
    Nodes.push_back(I.getMetadata(Kind));
  if (all_of(Nodes, std::logical_not()))
    return nullptr;
  return &MetadataRules.try_emplace(Nodes, I).first->second;
}

} // namespace passblame::evaluator
