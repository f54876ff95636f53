// Runs the evaluator's code, by the rules of the Language Reference.
//
// It runs the code before a pass strictly: it gives up wherever a choice could
// lead elsewhere, or a promise may be broken. The code after a pass follows one
// valid choice, and has undefined behaviour only where that is certain.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_MACHINE_MACHINE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_MACHINE_MACHINE_H

#include "pipelines/linked/evaluator/machine/Memory.h"
#include "proto/report.pb.h"

namespace passblame::evaluator {

class Machine;

/// An instruction, as its function and its number in that.
struct Location {
  ObjectId Function = 0;
  uint32_t Index = 0;
};

/// Why a run has ended early.
struct Halt {
  /// Unspecified if the run has undefined behaviour for certain.
  v1::Obstacle Obstacle = v1::OBSTACLE_UNSPECIFIED;
  /// What the instruction does, such as "divides by zero".
  const char *What = "";
  Location At;
  /// The value that is to blame, if there is one.
  std::optional<Lane> Culprit;
  /// With another number in its place, the culprit would be a pointer.
  bool WantsPointer = false;
  bool IsAboutAliasing = false;
};

struct Call {
  const Op *Site = nullptr;
  /// Null for inline assembly, and for a pointer from the input.
  const Symbol *Callee = nullptr;
  Lane Target;
  llvm::SmallVector<Lanes, 4> Arguments;

  BothRules rules() const;
  /// LLVM knows more of it than its attributes say.
  bool isKnownToLlvm() const {
    return Site->Has.IsAssembly || (Callee && Callee->Library);
  }
};

struct VolatileAccess {
  Lane Address;
  /// Zero for memcpy and for atomics, which may become any number of accesses.
  uint64_t Size = 0;
  /// Empty for a load.
  Lanes Stored;
};

class Observer {
public:
  virtual ~Observer() = default;
  /// \p Next is about to run, unless it is a phi, which has its value already.
  virtual void executes(const Machine &In, const Op &Next) = 0;
  /// The draw \p Decision says whether the call \p At unwinds.
  virtual void decides(const Op &At, const Lane &Decision) = 0;
};

class Machine {
public:
  enum Status {
    Running,
    /// It waits for the answer to a call that the module does not define.
    AtCall,
    Returned,
    Unwound,
    Halted,
  };

  Machine(const Snapshot &Module, Side When, Start From, World &Outside);

  /// \name Machine.cpp
  /// @{
  void start(const Symbol &Function, llvm::ArrayRef<Lanes> Arguments);
  /// Runs until the status changes.
  void run();
  Status status() const { return Now; }
  bool isStrict() const { return When == Side::Before; }
  bool isUndefined() const { return Now == Halted && !Why.Obstacle; }
  const Halt &halt() const { return Why; }
  const Code &code() const { return *Top->Body; }
  llvm::ArrayRef<Lane> value(const Operand &Of) const {
    const Lane *Base = Of.IsConstant ? Top->Constants : Slots;
    return {Base + Of.Slot, Of.Type->size()};
  }
  /// Where a poison value was made. It has no function if it was an input.
  Location originOf(const Lane &Poison) const;
  Memory &memory() { return Objects; }
  /// Both return false.
  bool undefined(const char *What, const Lane *Culprit = nullptr);
  bool giveUp(v1::Obstacle Obstacle, const char *What = "");
  /// Halts unless \p Value is fit to decide what happens. \p Poisoned says what
  /// the instruction does if it is poison.
  bool require(const Lane &Value, const char *Poisoned);
  /// @}

  /// \name Calls.cpp
  /// @{
  const Call &call() const { return Pending; }
  /// Whether it has stopped at call(), to wait or for good.
  bool isAtCall() const { return Top && Top->At == Pending.Site; }
  /// Whether the pending call is free never to return.
  bool callMayExit() const;

  void returnFromCall(Lanes Value);

  const Lanes &result() const { return Result; }
  /// @}

  /// \name Unwinding.cpp
  /// @{
  bool callMayUnwind() const;
  bool isInInvoke() const;
  /// The types that the landing pads of the running functions name.
  llvm::SmallVector<ObjectId> caughtTypes() const;
  /// \p Type is the symbol that describes the exception's type. Zero for one
  /// that no clause names.
  void unwindFromCall(ObjectId Type);
  /// @}

  /// \name Accesses.cpp
  /// @{
  /// Returns the object, or halts if the access is not allowed.
  Object *access(const Lane &Address, uint64_t Size, uint64_t Align,
                 llvm::ModRefInfo How);
  /// Whether the attributes of the running functions allow it.
  bool mayAccess(const Lane &Address, const Object &Of,
                 llvm::ModRefInfo How) const {
    return !forbiddenSince(Address, Of, How);
  }
  bool load(const Lane &Address, const Shape &Type, uint64_t Align,
            llvm::MutableArrayRef<Lane> Into);
  /// Returns nothing if it halts, as it does unless the byte is sure.
  std::optional<uint8_t> loadCharacter(const Lane &Address, uint64_t Index);
  /// Returns \p Address plus \p Offset, which is not checked.
  static Lane advance(Lane Address, int64_t Offset) {
    Address.Bits += Offset;
    return Address;
  }
  /// @}

  Observer *Watcher = nullptr;
  /// The run gives up after this much work, which is about one per instruction.
  uint64_t Fuel = 0, Steps = 0;
  bool ChecksAliasing = false;
  /// Only an aliasing conflict that is certainly undefined halts the run.
  bool IgnoresDoubtfulAliasing = false;
  /// A program may read the objects of the input, which are made up.
  bool MayReadInput = false;
  /// Those since the user of the machine has last cleared them.
  std::vector<VolatileAccess> Volatiles;
  /// The latest access to a shared object, as its address and its size.
  std::optional<std::pair<Lane, uint64_t>> LastShared;
  /// It has run the module's own version of a library function.
  bool RanOwnLibrary = false;
  /// It has called a library function that it has no model of.
  bool CalledLibrary = false;

private:
  struct Frame {
    const Symbol *Function = nullptr;
    const Code *Body = nullptr;
    /// The instruction that runs.
    const Op *At = nullptr;
    /// The attributes of the call that has made it.
    const CallRules *Site = nullptr;
    const Lane *Constants = nullptr;
    size_t FirstSlot = 0;
    /// When it started.
    uint32_t Time = 0;
    /// Its entries in Parameters, in Allocas and in Captures.
    uint32_t FirstBasis = 0, EndBasis = 0;
    size_t FirstAlloca = 0, FirstCapture = 0;
    /// What it may do to memory that is older than itself.
    llvm::ModRefInfo ToArguments{}, ToOthers{};
    /// It may not touch the allocas of its caller.
    bool IsTailCall = false;
    /// The argument that it promises to return.
    std::optional<Lane> Promised;

    BothRules rules() const { return {*Site, *Function->Rules}; }
  };

  const Lane &scalar(const Operand &Of) const { return value(Of).front(); }
  llvm::MutableArrayRef<Lane> resultOf(const Op &O) {
    return {Slots + O.Result.Slot, O.Result.Type->size()};
  }

  /// \name Machine.cpp
  /// @{
  bool charge(uint64_t Work);
  void step(const Op &O);
  void jump(unsigned Block);
  void branch(const Op &O);
  void notePoison(llvm::MutableArrayRef<Lane> Value);
  /// @}

  /// \name Computing.cpp
  /// @{
  /// Runs an instruction that has no effect but its result.
  void compute(const Op &O);
  bool mayDivide(unsigned Opcode, const Lane &Dividend, const Lane &Divisor);
  Lane computeLane(const Op &O, unsigned N);
  void rearrange(const Op &O);
  /// @}

  /// \name Pointers.cpp
  /// @{
  Lane offsetPointer(const Op &O, unsigned N);
  Lane comparePointers(const Op &O, const Lane &A, const Lane &B);
  Lane toInteger(const Lane &Address, unsigned Width);
  Lane toPointer(const Lane &Number, unsigned Width);
  /// @}

  /// \name Accesses.cpp
  /// @{
  Object *objectAt(const Lane &Address, uint64_t Size);
  std::optional<uint32_t> forbiddenSince(const Lane &Address, const Object &Of,
                                         llvm::ModRefInfo How) const;
  void readWriteOnly(const Lane &Address, Object &Of, uint64_t Size,
                     uint32_t Since);
  bool checkAliasing(const Lane &Address, Object &Of, uint64_t Size,
                     bool IsWrite);
  bool store(const Lane &Address, const Shape &Type, uint64_t Align,
             llvm::ArrayRef<Lane> Value);
  bool copy(const Lane &To, const Lane &Source, uint64_t Size);
  bool fill(const Lane &To, const Lane &Byte, uint64_t Size);
  /// @}

  /// \name MemoryInstructions.cpp
  /// @{
  void allocate(const Op &O);
  void loadOrStore(const Op &O);
  void noteVolatile(const VolatileAccess &Made);
  void exchange(const Op &O);
  bool transfer(llvm::Intrinsic::ID Id);
  void markLifetime(bool Starts);
  void maskedAccess(const Op &O);
  /// @}

  /// \name Promises.cpp
  /// @{
  /// Applies both rules to \p Value, and halts if that is undefined.
  bool obey(const Shape &Type, llvm::MutableArrayRef<Lane> Value,
            const ValueRules &Rules, const ValueRules &MoreRules);
  bool requireDefined(const Lane &Value);
  bool requireBytes(const Lane &Address, uint64_t Size);
  void assume(const Op &O);
  void forgetInitialized(const Lane &Address,
                         llvm::ArrayRef<llvm::ConstantRange> Ranges);
  bool keepsTailCall();
  bool keepsEffects();
  bool keepsCaptures();
  /// @}

  /// \name Calls.cpp
  /// @{
  void makeCall(const Op &O);
  bool findCallee(const Op &O);
  const Lane *constantsOf(const Code &Body);
  void enter(const Symbol &Function, const CallRules &Site, bool IsTailCall);
  void passParameter(unsigned N, Lane &Argument);
  void freeAllocas();
  void leave();
  void returnFromFunction(const Op &O);

  void callUnknown();
  /// @}

  /// \name Unwinding.cpp
  /// @{
  static uint64_t typeId(ObjectId Type) { return uint64_t{Type} + 1; }
  /// Returns nothing if \p Pad does not take the exception.
  std::optional<uint64_t> selectorOf(const Op &Pad) const;
  void unwind();
  void land(const Op &Pad);
  /// @}

  /// \name Intrinsics.cpp
  /// @{
  void callIntrinsic(const Op &O);
  bool computeIntrinsic(const Op &O, Lanes &Value);
  /// @}

  /// \name Library.cpp
  /// @{
  /// Each returns whether it has a model of the pending call, and has run it.
  bool callLibrary(llvm::LibFunc Function);
  bool callStringFunction(llvm::LibFunc Function);
  bool callAllocator();
  std::optional<uint64_t> number(unsigned Argument);
  std::optional<uint64_t> length(const Lane &String, uint64_t Limit);
  void compareBytes(uint64_t Limit, bool IsString, bool IsOrdered);
  void findByte(uint64_t Limit, bool IsString);
  void allocateOnHeap(std::optional<uint64_t> Size, uint64_t Align,
                      bool IsZeroed, const Lane *Old = nullptr);
  bool freeOnHeap(const Lane &Address);
  /// @}

  const Snapshot &Module;
  const Side When;
  const Start From;
  const bool IsBigEndian;
  World &Outside;
  Memory Objects;
  Bases Parameters;
  AliasChecker Aliases{Parameters};

  Status Now = Halted;
  Halt Why;
  Call Pending;
  Lanes Result;
  ObjectId ExceptionType = 0;
  /// Counts calls and scopes, to tell what came before them.
  uint32_t Clock = 0;

  std::vector<Frame> Frames;
  Frame *Top = nullptr;
  std::vector<Lane> AllSlots;
  Lane *Slots = nullptr;
  /// Each with whether no pointer to it outlives its function.
  std::vector<std::pair<Object *, bool>> Allocas;
  /// Where pointers have been stored that must not be captured.
  std::vector<Lane> Captures;
  std::vector<Location> PoisonOrigins;
  llvm::DenseMap<const Op *, uint32_t> PoisonOriginsByOp;
  /// The latest access has read memory that holds nothing it may use.
  bool ReadsPoison = false;
  Lanes PhiValues;
  /// The constants of the functions that have an undef, with this run's
  /// choices.
  llvm::DenseMap<const Code *, std::vector<Lane>> ChosenConstants;
};

} // namespace passblame::evaluator

#endif
