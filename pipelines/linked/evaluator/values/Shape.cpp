#include "pipelines/linked/evaluator/values/Shape.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/DerivedTypes.h"

using namespace llvm;

namespace passblame::evaluator {

/// Larger values are rare, and would be slow.
constexpr unsigned MaxLanes = 1024, MaxWidth = 4096;

/// Returns whether the evaluator has a form for \p T.
static bool flatten(Type *T, uint64_t Offset, const DataLayout &Layout,
                    Shape &Into) {
  if (auto *Struct = dyn_cast<StructType>(T)) {
    const StructLayout *Members = Layout.getStructLayout(Struct);
    return all_of(seq(0U, Struct->getNumElements()), [&](unsigned I) {
      return flatten(Struct->getElementType(I),
                     Offset + Members->getElementOffset(I), Layout, Into);
    });
  }
  auto FlattenEach = [&](Type *Element, uint64_t Count, uint64_t Stride) {
    return Count <= MaxLanes &&
           all_of(seq(uint64_t{0}, Count), [&](uint64_t I) {
             return flatten(Element, Offset + I * Stride, Layout, Into);
           });
  };
  if (auto *Array = dyn_cast<ArrayType>(T))
    return FlattenEach(Array->getElementType(), Array->getNumElements(),
                       Layout.getTypeAllocSize(Array->getElementType()));

  unsigned Width = Layout.getTypeSizeInBits(T->getScalarType());
  if (auto *Vector = dyn_cast<FixedVectorType>(T)) {
    Into.IsPacked |= Width % 8 != 0;
    return FlattenEach(Vector->getElementType(), Vector->getNumElements(),
                       Width / 8);
  }

  Field &New = Into.Fields.emplace_back();
  New.Width = Width;
  New.Offset = Offset;
  if (Into.size() > MaxLanes)
    return false;
  if (T->isPointerTy()) {
    New.IsPointer = true;
    New.MayUseNull = T->getPointerAddressSpace() != 0;
    return (Width == 32 || Width == 64) &&
           Layout.getIndexTypeSizeInBits(T) == Width;
  }
  if (T->isFloatingPointTy()) {
    New.Format = &T->getFltSemantics();
    return !T->isPPC_FP128Ty();
  }
  return T->isIntegerTy() && Width <= MaxWidth;
}

Shape::Shape(Type *Of, const DataLayout &Layout) {
  if (!Of->isSized())
    return;
  IsSupported = !Of->isScalableTy() && flatten(Of, 0, Layout, *this);
  if (!IsSupported) {
    Fields.clear();
    return;
  }
  StoreSize = Layout.getTypeStoreSize(Of);
  IsAggregate = Of->isAggregateType();
  for (const Field &Each : Fields) {
    unsigned Precision =
        Each.Format ? APFloat::semanticsPrecision(*Each.Format) : 0;
    Hash = mix(mix(Hash, Each.Width), Precision << 1 | Each.IsPointer);
  }
}

} // namespace passblame::evaluator
