#include "pipelines/linked/evaluator/code/Translate.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/GlobalIFunc.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace passblame::evaluator {

static Lane scalar(const Constant &Value, Snapshot &Module);

static Lane addressOf(const GlobalObject &Named, unsigned Width,
                      Snapshot &Module) {
  ObjectId Id = Module.mention(Named);
  // A narrow pointer has room for only so many objects.
  if (isa<GlobalIFunc>(Named) || !isUIntN(Width, AddressRange(Width).base(Id)))
    return Lane::unknown(Width);
  return Lane::pointer(Width, Id);
}

static Lane offsetAddress(const GEPOperator &Step, unsigned Width,
                          Snapshot &Module) {
  const auto *Base = cast<Constant>(Step.getPointerOperand());
  Lane Address = scalar(*Base, Module);
  APInt Offset(Width, 0);
  if (!Address.isDefined() ||
      !Step.accumulateConstantOffset(Module.layout(), Offset))
    return Lane::unknown(Width);
  Address.Bits += Offset;
  if (Step.getNoWrapFlags() == GEPNoWrapFlags::none() || Offset.isZero())
    return Address;

  // With flags, an address outside the variable may be poison.
  const auto *Variable =
      dyn_cast<GlobalVariable>(Base->stripInBoundsConstantOffsets());
  if (!Variable || Address.offset() < 0 ||
      (Step.hasNoUnsignedWrap() && Offset.isNegative()))
    return Lane::unknown(Width);
  bool IsInside =
      !Variable->hasDefinitiveInitializer() ||
      std::cmp_less_equal(Address.offset(),
                          Module.layout()
                              .getTypeAllocSize(Variable->getValueType())
                              .getFixedValue());
  return IsInside ? Address : Lane::unknown(Width);
}

static Lane expression(const ConstantExpr &Value, const Field &Type,
                       Snapshot &Module) {
  if (const auto *Step = dyn_cast<GEPOperator>(&Value))
    return offsetAddress(*Step, Type.Width, Module);
  const Shape *From = Module.shapeOf(Value.getOperand(0)->getType());
  bool IsToInteger = Value.getOpcode() == Instruction::PtrToInt;
  if ((!IsToInteger && Value.getOpcode() != Instruction::IntToPtr) ||
      !From->IsSupported || From->front().Width != Type.Width)
    return Lane::unknown(Type.Width);
  Lane Address = scalar(*Value.getOperand(0), Module);
  if (Address.Object)
    Address.Loose =
        IsToInteger ? APInt::getAllOnes(Type.Width) : APInt(Type.Width, 0);
  return Address;
}

static Lane scalar(const Constant &Value, Snapshot &Module) {
  const Field &Type = Module.shapeOf(Value.getType())->front();
  if (const auto *Integer = dyn_cast<ConstantInt>(&Value))
    return Lane::of(Integer->getValue());
  if (const auto *Float = dyn_cast<ConstantFP>(&Value))
    return Lane::of(Float->getValueAPF().bitcastToAPInt());
  if (isa<ConstantPointerNull>(Value))
    return Lane::of(Type.Width, 0);
  if (isa<PoisonValue>(Value))
    return Lane::poison(Type.Width);
  if (isa<UndefValue>(Value))
    return Lane::undef(Type.Width);
  if (const auto *Named = dyn_cast<GlobalObject>(&Value))
    return addressOf(*Named, Type.Width, Module);
  if (const auto *Alias = dyn_cast<GlobalAlias>(&Value);
      Alias && !Alias->isInterposable())
    return scalar(*Alias->getAliasee(), Module);
  if (const auto *Computed = dyn_cast<ConstantExpr>(&Value))
    return expression(*Computed, Type, Module);
  return Lane::unknown(Type.Width);
}

void translate(const Constant &Value, Snapshot &Module,
               std::vector<Lane> &Into) {
  const Shape &Type = *Module.shapeOf(Value.getType());
  if (Type.Fields.empty())
    return;
  if (!Type.IsAggregate && !Value.getType()->isVectorTy())
    return Into.push_back(scalar(Value, Module));
  size_t End = Into.size() + Type.size();
  for (unsigned N = 0; Into.size() < End; ++N) {
    if (const Constant *Element = Value.getAggregateElement(N))
      translate(*Element, Module, Into);
    else
      Into.push_back(Lane::unknown(Type.Fields[N].Width));
  }
}

namespace {

/// Lays out an initialiser, from its start to its end.
class ImageWriter {
public:
  explicit ImageWriter(Snapshot &Module) : Module(Module) {}

  void write(const Constant &Value, uint64_t Offset) {
    Type *T = Value.getType();
    uint64_t Size = Layout.getTypeStoreSize(T);
    pad(Offset);
    if (isa<UndefValue>(Value))
      return fill(Size,
                  isa<PoisonValue>(Value) ? Lane::poison(8) : Lane::undef(8));
    if (Value.isNullValue()) {
      End += Size;
    } else if (const auto *Data = dyn_cast<ConstantDataSequential>(&Value)) {
      for (unsigned N = 0; N < Data->getNumElements(); ++N)
        append(Data->getElementType()->isIntegerTy()
                   ? Data->getElementAsAPInt(N)
                   : Data->getElementAsAPFloat(N).bitcastToAPInt());
    } else if (auto *Struct = dyn_cast<StructType>(T)) {
      const StructLayout *Members = Layout.getStructLayout(Struct);
      for (unsigned N = 0; N < Value.getNumOperands(); ++N)
        write(*Value.getAggregateElement(N),
              Offset + Members->getElementOffset(N));
    } else if (T->isArrayTy()) {
      uint64_t Stride = Layout.getTypeAllocSize(T->getArrayElementType());
      for (unsigned N = 0; N < Value.getNumOperands(); ++N)
        write(*Value.getAggregateElement(N), Offset + N * Stride);
    } else {
      writeLanes(Value, Size);
    }
  }

  /// Padding is undefined, and LLVM usually reads it as zeros.
  void pad(uint64_t UpTo) {
    Lane Padding = Lane::undef(8);
    Padding.Bits = 0;
    if (End < UpTo)
      fill(UpTo - End, Padding);
  }

  Image Written;

private:
  void writeLanes(const Constant &Value, uint64_t Size) {
    const Shape &Type = *Module.shapeOf(Value.getType());
    if (!Type.IsSupported || Type.IsPacked)
      return fill(Size, Lane::unknown(8));
    std::vector<Lane> All;
    translate(Value, Module, All);
    for (const Lane &Each : All)
      if (Each.isSure() && !Each.Object)
        append(Each.Bits);
      else
        fill((Each.width() + 7) / 8, Each);
  }

  void append(const APInt &Bits) {
    unsigned Size = (Bits.getBitWidth() + 7) / 8;
    Written.Bytes.resize(End += Size);
    for (unsigned N = 0; N < Size; ++N)
      Written.Bytes[Layout.isBigEndian() ? End - 1 - N : End - Size + N] =
          Bits.getRawData()[N / 8] >> N % 8 * 8;
  }

  void fill(uint64_t Size, const Lane &Value) {
    Written.Parts.push_back({End, Size, Value});
    End += Size;
  }

  Snapshot &Module;
  const DataLayout &Layout = Module.layout();
  uint64_t End = 0;
};

} // namespace

void translate(const GlobalVariable &Variable, Snapshot &Module, Symbol &Into) {
  const DataLayout &Layout = Module.layout();
  Into.IsConstant = Variable.isConstant();
  Into.Align = Variable.getPointerAlignment(Layout).value();
  Into.Hash = mix(1, Into.IsConstant);
  if (!Variable.hasDefinitiveInitializer())
    return;
  Into.Size = Layout.getTypeAllocSize(Variable.getValueType());
  ImageWriter Writer(Module);
  Writer.write(*Variable.getInitializer(), 0);
  Writer.pad(*Into.Size);
  Into.Initial = std::make_unique<Image>(std::move(Writer.Written));

  Into.Hash = mix(mix(Into.Hash, *Into.Size), xxh3_64bits(Into.Initial->Bytes));
  for (const Image::Part &Part : Into.Initial->Parts)
    Into.Hash = mix(mix(mix(Into.Hash, Part.Offset), Part.Size), Part.Value);
}

} // namespace passblame::evaluator
