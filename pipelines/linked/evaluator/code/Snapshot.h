#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_SNAPSHOT_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_SNAPSHOT_H

#include "pipelines/linked/evaluator/code/Code.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DataLayout.h"

#include <map>

namespace passblame::evaluator {

enum class Side { Before, After };

/// The evaluator's copy of a module, as it is now and as it was before the
/// latest changes. Symbols are told apart by their names.
class Snapshot {
public:
  /// It starts empty, with the target of \p M.
  explicit Snapshot(const llvm::Module &M);

  /// Copies \p F again, and whatever is new among the symbols that it names.
  void update(const llvm::Function &F);
  /// Copies all of \p M again, and forgets the symbols that are gone.
  /// A function for which \p IsKept holds stays as it is.
  void updateAll(const llvm::Module &M,
                 llvm::function_ref<bool(const llvm::Function &)> IsKept);
  /// The symbols that differ between the two sides, by ID.
  llvm::SmallVector<ObjectId> changed() const;
  bool hasChanged(llvm::StringRef Name) const {
    return Earlier.contains(Ids.lookup(Name));
  }
  /// Makes the present state that of both sides.
  void settle() { Earlier.clear(); }

  /// Returns null if that side has no such symbol.
  const Symbol *find(ObjectId Id, Side When) const;
  const Symbol *find(llvm::StringRef Name) const;
  /// Whether \p Id is that of \p Named, which has no name.
  bool isUnnamed(const llvm::GlobalObject &Named, ObjectId Id) const {
    return UnnamedIds.lookup(&Named) == Id;
  }
  /// The functions that name \p Id now.
  llvm::SmallVector<ObjectId> usersOf(ObjectId Id) const;
  const llvm::DataLayout &layout() const { return Layout; }

  /// \name For the translation
  /// @{
  ObjectId mention(const llvm::GlobalObject &Named);
  const Shape *shapeOf(llvm::Type *T);
  const CallRules *rulesOf(llvm::AttributeList Attributes);
  /// Returns null if \p I has no metadata of that sort.
  const ValueRules *rulesOf(const llvm::Instruction &I);
  /// @}

private:
  ObjectId idOf(const llvm::GlobalObject &Named);
  void copy(const llvm::GlobalObject &Named);
  void copyMentioned();
  void replace(ObjectId Id, std::unique_ptr<Symbol> New);

  llvm::DataLayout Layout;
  llvm::TargetLibraryInfoImpl Libraries;
  llvm::StringMap<ObjectId> Ids;
  llvm::DenseMap<const llvm::GlobalObject *, ObjectId> UnnamedIds;
  std::vector<std::unique_ptr<Symbol>> Current;
  /// Null for a symbol that is new.
  std::map<ObjectId, std::unique_ptr<Symbol>> Earlier;
  llvm::SmallVector<const llvm::GlobalObject *> Mentioned;

  llvm::DenseMap<llvm::Type *, std::unique_ptr<Shape>> Shapes;
  llvm::DenseMap<void *, std::unique_ptr<CallRules>> AttributeRules;
  std::map<llvm::SmallVector<const llvm::MDNode *, 6>, ValueRules>
      MetadataRules;
};

} // namespace passblame::evaluator

#endif
