#include "pipelines/linked/evaluator/values/Cell.h"

using namespace llvm;

namespace passblame::evaluator {

/// The width of what memcmp and its kin return.
constexpr unsigned IntWidth = 32;

void encode(const Lane &Value, MutableArrayRef<Cell> Bytes, bool IsBigEndian) {
  Cell Byte{.Is = Value.Is,
            .MayBeUndef = Value.MayBeUndef,
            .IsNonZero = Value.IsNonZero && Value.width() == IntWidth,
            .Object = Value.Object,
            .Basis = Value.Basis,
            .Origin = Value.Origin};
  const uint64_t *Bits = Value.Bits.getRawData();
  const uint64_t *Loose = Value.Loose.getRawData();
  for (unsigned N = 0, Size = Bytes.size(); N < Size; ++N) {
    Byte.Bits = Bits[N / 8] >> N % 8 * 8;
    Byte.Loose = Value.Object ? 0 : Loose[N / 8] >> N % 8 * 8;
    Byte.Part = N % 8;
    // What lies beside a value that does not fill its bytes is unspecified.
    if (N == Size - 1 && Value.width() % 8)
      Byte.Loose |= 0xFF << Value.width() % 8;
    Bytes[IsBigEndian ? Size - 1 - N : N] = Byte;
  }
}

Lane decode(ArrayRef<Cell> Bytes, const Field &Type, bool IsBigEndian) {
  unsigned Size = Bytes.size();
  auto Nth = [&](unsigned N) -> const Cell & {
    return Bytes[IsBigEndian ? Size - 1 - N : N];
  };
  const Cell &First = Nth(0);
  bool IsAddress =
      First.Object && Size * 8 == Type.Width && (Size == 4 || Size == 8);
  bool IsNonZero = Type.Width == IntWidth, IsUnknown = false;
  Lane Value = Lane::of(APInt(Size * 8, 0));
  uint64_t Bits = 0, Loose = 0;
  for (unsigned N = 0; N < Size; ++N) {
    const Cell &Byte = Nth(N);
    if (Byte.Is == State::Poison) {
      Value = Lane::poison(Type.Width);
      Value.Origin = Byte.Origin;
      return Value;
    }
    IsUnknown |= Byte.Is == State::Unknown;
    IsAddress &= Byte.Object == First.Object && Byte.Part == N;
    IsNonZero &= Byte.IsNonZero && Byte.Part == N;
    Value.MayBeUndef |= Byte.MayBeUndef && Byte.Loose;
    Bits |= uint64_t{Byte.Bits} << N % 8 * 8;
    Loose |= (hasChosenAddress(Byte.Object) ? 0xFFULL : Byte.Loose)
             << N % 8 * 8;
    if (Size <= 8 && N == Size - 1) {
      Value.Bits = Bits;
      Value.Loose = Loose;
    } else if (N % 8 == 7 || N == Size - 1) {
      Value.Bits.insertBits(std::exchange(Bits, 0), N / 8 * 64, N % 8 * 8 + 8);
      Value.Loose.insertBits(std::exchange(Loose, 0), N / 8 * 64,
                             N % 8 * 8 + 8);
    }
  }
  // Only a store of the same type defines a value that does not fill its bytes.
  if (IsUnknown || !(Value.Bits & ~Value.Loose).isIntN(Type.Width))
    return Lane::unknown(Type.Width);
  if (Type.Width % 8) {
    Value.Bits = Value.Bits.trunc(Type.Width);
    Value.Loose = Value.Loose.trunc(Type.Width);
  }
  Value.Origin = First.Origin;
  Value.IsNonZero = IsNonZero;
  if (IsAddress && !Type.Format &&
      (Type.IsPointer ||
       AddressRange(Type.Width).owner(Value.Bits.getZExtValue()) ==
           First.Object)) {
    Value.Object = First.Object;
    Value.Basis = First.Basis;
    if (Type.IsPointer)
      Value.Loose.clearAllBits();
  }
  return Value;
}

} // namespace passblame::evaluator
