// The library functions that LLVM replaces by other code, or removes. They have
// to be run, as the same call is not there on both sides.

#include "pipelines/linked/evaluator/machine/Machine.h"

using namespace llvm;

namespace passblame::evaluator {

constexpr uint64_t NoLimit = UINT64_MAX, MallocAlign = 16;

std::optional<uint64_t> Machine::number(unsigned Argument) {
  const Lane &Value = Pending.Arguments[Argument][0];
  if (!require(Value, "has a poison size"))
    return std::nullopt;
  // If the call goes wrong, another number is what may help.
  Why.Culprit = Value;
  return Value.Bits.getLimitedValue();
}

std::optional<uint64_t> Machine::length(const Lane &String, uint64_t Limit) {
  for (uint64_t N = 0; N < Limit; ++N)
    if (std::optional<uint8_t> Next = loadCharacter(String, N);
        Next.value_or(0) == 0)
      return Next ? std::optional(N) : std::nullopt;
  return Limit;
}

void Machine::compareBytes(uint64_t Limit, bool IsString, bool IsOrdered) {
  const Lane &A = Pending.Arguments[0][0], &B = Pending.Arguments[1][0];
  unsigned Width = Top->At->Result.Type->front().Width;
  if (!IsString && Limit &&
      (!requireBytes(A, Limit) || !requireBytes(B, Limit)))
    return;
  for (uint64_t N = 0; N < Limit; ++N) {
    std::optional<uint8_t> Left = loadCharacter(A, N);
    std::optional<uint8_t> Right = Left ? loadCharacter(B, N) : Left;
    if (!Right)
      return;
    if (*Left != *Right) {
      // Only the sign is specified.
      Lane Order =
          Lane::any(APInt(64, *Left - *Right, true).sextOrTrunc(Width));
      Order.Loose.setBitVal(Width - 1, !IsOrdered);
      Order.IsNonZero = true;
      return returnFromCall({Order});
    }
    if (IsString && *Left == 0)
      break;
  }
  returnFromCall({Lane::of(Width, 0)});
}

void Machine::findByte(uint64_t Limit, bool IsString) {
  const Lane &Start = Pending.Arguments[0][0];
  std::optional<uint64_t> Wanted = number(1);
  for (uint64_t N = 0; Wanted && N < Limit; ++N) {
    std::optional<uint8_t> Next = loadCharacter(Start, N);
    if (!Next)
      return;
    if (*Next == static_cast<uint8_t>(*Wanted))
      return returnFromCall({advance(Start, static_cast<int64_t>(N))});
    if (IsString && *Next == 0)
      break;
  }
  returnFromCall({Lane::of(Start.width(), 0)});
}

bool Machine::callStringFunction(LibFunc Function) {
  auto Argument = [&](unsigned N) -> const Lane & {
    return Pending.Arguments[N][0];
  };
  auto Limit = [&](unsigned N) {
    return N < Pending.Arguments.size() ? number(N).value_or(0) : NoLimit;
  };
  switch (Function) {
  case LibFunc_strlen:
  case LibFunc_strnlen:
    if (std::optional<uint64_t> Length = length(Argument(0), Limit(1)))
      returnFromCall({Lane::of(Top->At->Result.Type->front().Width, *Length)});
    return true;
  case LibFunc_strcmp:
  case LibFunc_strncmp:
    compareBytes(Limit(2), /*IsString=*/true, /*IsOrdered=*/true);
    return true;
  case LibFunc_memcmp:
  case LibFunc_bcmp:
    compareBytes(Limit(2), /*IsString=*/false, Function == LibFunc_memcmp);
    return true;
  case LibFunc_strchr:
  case LibFunc_memchr:
    findByte(Limit(2), Function == LibFunc_strchr);
    return true;
  case LibFunc_strcpy:
  case LibFunc_stpcpy:
  case LibFunc_strcat: {
    std::optional<uint64_t> Kept =
        Function == LibFunc_strcat ? length(Argument(0), NoLimit) : 0;
    std::optional<uint64_t> Added = Kept ? length(Argument(1), NoLimit) : Kept;
    if (Added && copy(advance(Argument(0), static_cast<int64_t>(*Kept)),
                      Argument(1), *Added + 1))
      returnFromCall({advance(Argument(0), Function == LibFunc_stpcpy
                                               ? static_cast<int64_t>(*Added)
                                               : 0)});
    return true;
  }
  case LibFunc_strncpy: {
    uint64_t Size = Limit(2);
    std::optional<uint64_t> Length = length(Argument(1), Size);
    if (Length && copy(Argument(0), Argument(1), *Length) &&
        fill(advance(Argument(0), static_cast<int64_t>(*Length)),
             Lane::of(8, 0), Size - *Length))
      returnFromCall({Argument(0)});
    return true;
  }
  default:
    return false;
  }
}

bool Machine::freeOnHeap(const Lane &Address) {
  if (!require(Address, "frees a poison pointer") || Address.isNull())
    return Now != Halted;
  Object *Of = objectAt(Address, 0);
  if (!Of)
    return false;
  if (Of->IsFreed)
    return undefined("frees an object twice");
  // An object of the input may have started anywhere.
  if (Of->Is != Object::Input &&
      (Of->Is != Object::Heap || Address.offset() != Of->Start))
    return undefined("frees what was not allocated");
  for (const Frame &Each : Frames)
    if (Each.Time > Of->Time && Each.rules().has(&CallRules::NoFree))
      return undefined("frees memory, although it is `nofree`");
  Objects.free(*Of);
  return true;
}

/// LLVM may assume that an allocation succeeds, so each one does.
void Machine::allocateOnHeap(std::optional<uint64_t> Size, uint64_t Align,
                             bool IsZeroed, const Lane *Old) {
  if (!Size)
    return;
  unsigned Width = Top->At->Result.Type->front().Width;
  Object *New =
      isPowerOf2_64(Align) && (*Size || !Old)
          ? Objects.allocate(Object::Heap, *Size, std::max(Align, MallocAlign),
                             Width, Clock)
          : nullptr;
  if (!New) {
    giveUp(v1::OBSTACLE_UNSUPPORTED);
    return;
  }
  New->IsZeroed = IsZeroed;
  Lane Address = Lane::pointer(Width, New->Id, New->Start);
  if (Old && !Old->isNull()) {
    const Object *Of = objectAt(*Old, 0);
    if (!Of ||
        !copy(Address, *Old,
              std::min<uint64_t>(*Size, Of->End - Old->offset())) ||
        !freeOnHeap(*Old))
      return;
  }
  returnFromCall({Address});
}

bool Machine::callAllocator() {
  if (!Pending.Callee)
    return false;
  const CallRules &Rules = *Pending.Callee->Rules;
  auto Is = [&](AllocFnKind Kind) {
    return (Rules.Allocates & Kind) != AllocFnKind::Unknown;
  };
  if (!Is(AllocFnKind::Alloc | AllocFnKind::Realloc | AllocFnKind::Free))
    return false;
  const Lane *Old = nullptr;
  uint64_t Align = 1, Size = 1;
  for (auto [N, Argument] : enumerate(Pending.Arguments)) {
    if (Rules.parameter(N).IsAllocated)
      Old = Argument.data();
    if (Rules.parameter(N).IsAlignment)
      Align = number(N).value_or(0);
    if (is_contained(Rules.SizeParameters, N))
      Size = SaturatingMultiply(Size, number(N).value_or(0));
  }
  const Shape &Type = *Top->At->Result.Type;
  if (Is(AllocFnKind::Free) && Old && freeOnHeap(*Old))
    returnFromCall({});
  else if (!Rules.SizeParameters.empty() && Type.size() == 1 &&
           Type.front().IsPointer)
    allocateOnHeap(Size, Align, Is(AllocFnKind::Zeroed), Old);
  else
    giveUp(v1::OBSTACLE_UNSUPPORTED);
  return true;
}

bool Machine::callLibrary(LibFunc Function) {
  // A call through another type than the function's own has other arguments.
  if (!Top->At->Has.HasCalleesType)
    return false;
  auto Argument = [&](unsigned N) -> const Lane & {
    return Pending.Arguments[N][0];
  };
  auto Transfer = [&](Intrinsic::ID Id) {
    if (transfer(Id))
      returnFromCall({Argument(0)});
    return true;
  };
  // A fortified function is the plain one, if the size of the object allows.
  auto Fits = [&] { return number(2) <= number(3); };
  switch (Function) {
  case LibFunc_memcpy_chk:
    return Fits() && Transfer(Intrinsic::memcpy);
  case LibFunc_memmove_chk:
    return Fits() && Transfer(Intrinsic::memmove);
  case LibFunc_memset_chk:
    return Fits() && Transfer(Intrinsic::memset);
  case LibFunc_memcpy:
    return Transfer(Intrinsic::memcpy);
  case LibFunc_memmove:
    return Transfer(Intrinsic::memmove);
  case LibFunc_memset:
    return Transfer(Intrinsic::memset);
  case LibFunc_malloc:
  case LibFunc_Znwm:
  case LibFunc_Znam:
  case LibFunc_Znwj:
  case LibFunc_Znaj:
    allocateOnHeap(number(0), 1, /*IsZeroed=*/false);
    return true;
  case LibFunc_calloc:
    allocateOnHeap(
        SaturatingMultiply(number(0).value_or(0), number(1).value_or(0)), 1,
        /*IsZeroed=*/true);
    return true;
  case LibFunc_realloc:
    allocateOnHeap(number(1), 1, /*IsZeroed=*/false, &Argument(0));
    return true;
  case LibFunc_free:
  case LibFunc_ZdlPv:
  case LibFunc_ZdaPv:
  case LibFunc_ZdlPvm:
  case LibFunc_ZdaPvm:
  case LibFunc_ZdlPvj:
  case LibFunc_ZdaPvj:
    if (freeOnHeap(Argument(0)))
      returnFromCall({});
    return true;
  case LibFunc_abs:
  case LibFunc_labs:
  case LibFunc_llabs:
    returnFromCall({*integerIntrinsic(
        Intrinsic::abs, {Argument(0), Lane::of(1, 1)}, Argument(0).width())});
    return true;
  default:
    return callStringFunction(Function);
  }
}

} // namespace passblame::evaluator
