// Plays the part of the C library that prints, and that ends the program.

#include "pipelines/linked/evaluator/program/Program.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/evaluator/program/Format.h"
#include "pipelines/linked/evaluator/report/Names.h"

#include <csignal>

using namespace llvm;

namespace passblame::evaluator {

constexpr uint64_t ProgramFuel = 100'000'000, MaxOutput = 1 << 20;
/// A shell adds this to the number of the signal that ends a program.
constexpr unsigned SignalStatus = 128;

namespace {

class Program {
public:
  /// With more than its own name as arguments, it gets empty strings.
  Program(const Snapshot &Module, Side As, unsigned ArgumentCount = 1)
      : Module(Module), ArgumentCount(ArgumentCount),
        Outside(Module.layout(), {}, {}),
        Running(Module, As, Start::Program, Outside) {
    Outside.reset(NoInput);
    Running.Fuel = ProgramFuel * (As == Side::After ? 2 : 1);
    Running.ChecksAliasing = true;
    Running.MayReadInput = ArgumentCount > 1;
  }

  v1::ProgramRun run(const Symbol &Main, const Names &Name) {
    start(Main);
    for (Running.run();
         Running.status() == Machine::AtCall && !Run.has_exit_status();
         Running.run())
      answer(Running.call());
    if (Running.status() == Machine::Returned)
      exit(Running.result().empty() ? Lane::of(8, 0) : Running.result()[0]);
    Run.set_has_any_status(Running.status() == Machine::Returned &&
                           Running.result().empty());
    if (Run.has_exit_status())
      return Run;

    const Halt &Why = Running.halt();
    if (Running.isUndefined())
      Run.set_undefined_behavior(Why.What);
    else
      Run.set_obstacle(Why.Obstacle ? Why.Obstacle : v1::OBSTACLE_UNSUPPORTED);
    if (Run.has_obstacle())
      Run.set_detail(Why.What);
    *Run.mutable_end() = Name.place(Why.At);
    if (Why.Culprit && Why.Culprit->isPoison())
      *Run.mutable_poison_from() = Name.place(Running.originOf(*Why.Culprit));
    return Run;
  }

  void ignoreDoubtfulAliasing() { Running.IgnoresDoubtfulAliasing = true; }
  bool endedInDoubtfulAliasing() const {
    return Run.has_obstacle() && Running.halt().IsAboutAliasing;
  }

private:
  /// Without arguments, what `argv` holds is unknown.
  void start(const Symbol &Main) {
    SmallVector<Lanes, 3> Arguments;
    for (auto [N, Parameter] : enumerate(Main.Body->Parameters)) {
      Lanes &Argument = Arguments.emplace_back();
      for (const Field &Part : Parameter.Type->Fields)
        if (N == 0)
          Argument.push_back(Lane::of(Part.Width, ArgumentCount));
        else
          Argument.push_back(Running.MayReadInput ? Outside.draw(N, Part, {})
                                                  : Lane::unknown(Part.Width));
    }
    Running.start(Main, Arguments);
  }

  void signal(int Number) {
    Run.set_exit_status(SignalStatus + Number);
    Run.set_is_signaled(true);
  }

  void exit(const Lane &Status) {
    if (Running.require(Status, "exits with poison"))
      Run.set_exit_status(Status.Bits.zextOrTrunc(8).getZExtValue());
  }

  /// Returns the name of the variable that \p Stream was read from.
  StringRef nameOfStream(const Lane &Stream) const {
    if (!Stream.isDefined() || !Stream.Origin)
      return "";
    const Place &Where = Outside.draws()[Stream.Origin - 1].Where;
    ObjectId Owner =
        Where.Is == Place::Memory ? Outside.content(Where.Owner).Owner : 0;
    return spaceOf(Owner) == Space::Symbol
               ? StringRef(Module.find(Owner, Side::After)->Name)
               : "";
  }

  void returnNumber(uint64_t Number) {
    Lanes Value;
    for (const Field &Part : Running.call().Site->Result.Type->Fields)
      Value.push_back(Lane::of(Part.Width, Number));
    Running.returnFromCall(Value);
  }

  /// \p Stream is null for standard output.
  void print(const std::optional<std::string> &Text,
             const Lane *Stream = nullptr,
             std::optional<uint64_t> Result = std::nullopt) {
    StringRef To = Stream ? nameOfStream(*Stream) : "stdout";
    if (!Text)
      return;
    if (To == "stdout")
      Run.mutable_output()->append(*Text);
    if (To != "stdout" && To != "stderr")
      Running.giveUp(v1::OBSTACLE_UNSUPPORTED);
    if (Run.output().size() > MaxOutput)
      Running.giveUp(v1::OBSTACLE_OUT_OF_FUEL);
    returnNumber(Result.value_or(Text->size()));
  }

  void printTo(const Lane &Buffer, uint64_t Size,
               const std::optional<std::string> &Text) {
    if (!Text)
      return;
    SmallVector<Cell, 64> Bytes;
    for (char Each : StringRef(*Text).take_front(Size - 1))
      Bytes.push_back({.Bits = static_cast<uint8_t>(Each)});
    Bytes.emplace_back();
    if (Object *Of =
            Size ? Running.access(Buffer, Bytes.size(), 1, ModRefInfo::Mod)
                 : nullptr)
      Running.memory().write(*Of, Buffer.offset(), Bytes);
    returnNumber(Text->size());
  }

  uint64_t number(const Lane &Value) {
    return Running.require(Value, "prints poison")
               ? Value.Bits.getLimitedValue()
               : 0;
  }

  std::optional<std::string> readBytes(const Lane &Address, uint64_t Count) {
    std::string Text;
    while (Text.size() < Count) {
      std::optional<uint8_t> Next = Running.loadCharacter(Address, Text.size());
      if (!Next)
        return std::nullopt;
      Text += static_cast<char>(*Next);
    }
    return Text;
  }

  /// Returns whether \p Function is one that prints.
  bool answerOutput(LibFunc Function, ArrayRef<Lanes> In) {
    switch (Function) {
    case LibFunc_printf:
      print(formatted(Running, In));
      return true;
    case LibFunc_fprintf:
      print(formatted(Running, In.drop_front()), In[0].data());
      return true;
    case LibFunc_sprintf:
      printTo(In[0][0], UINT64_MAX, formatted(Running, In.drop_front()));
      return true;
    case LibFunc_snprintf:
      printTo(In[0][0], number(In[1][0]), formatted(Running, In.drop_front(2)));
      return true;
    case LibFunc_puts:
      if (std::optional<std::string> Line = readString(Running, In[0][0]))
        print(*Line + "\n");
      return true;
    case LibFunc_fputs:
      print(readString(Running, In[0][0]), In[1].data(), 1);
      return true;
    case LibFunc_putchar:
    case LibFunc_putc:
    case LibFunc_fputc: {
      auto Character = static_cast<uint8_t>(number(In[0][0]));
      print(std::string(1, static_cast<char>(Character)),
            In.size() > 1 ? In[1].data() : nullptr, Character);
      return true;
    }
    case LibFunc_fwrite: {
      uint64_t Size = number(In[1][0]), Count = number(In[2][0]);
      print(readBytes(In[0][0], SaturatingMultiply(Size, Count)), In[3].data(),
            Size ? Count : 0);
      return true;
    }
    case LibFunc_fflush:
      returnNumber(0);
      return true;
    default:
      return false;
    }
  }

  void answer(const Call &Made) {
    StringRef Name = Made.Callee ? StringRef(Made.Callee->Name) : "";
    bool IsLibrary =
        Made.Callee && Made.Callee->Library && Made.Site->Has.HasCalleesType;
    if (Made.Site->Intrinsic)
      signal(SIGILL);
    else if (Name == "abort" || Name == "__assert_fail")
      signal(SIGABRT);
    else if (Name == "exit" && Made.Arguments.size() == 1 &&
             Made.Arguments[0].size() == 1)
      exit(Made.Arguments[0][0]);
    else if (Name == "__printf_chk" && Made.Arguments.size() > 1 &&
             Made.Arguments[1].size() == 1)
      print(formatted(Running, ArrayRef(Made.Arguments).drop_front()));
    else if (!IsLibrary || !answerOutput(*Made.Callee->Library, Made.Arguments))
      Running.giveUp(v1::OBSTACLE_UNSUPPORTED);
  }

  const Snapshot &Module;
  const unsigned ArgumentCount;
  const Input NoInput{.IsTame = true};
  World Outside;
  Machine Running;
  v1::ProgramRun Run;
};

} // namespace

/// After an aliasing conflict that may be allowed, no pass can be judged. But
/// the rest of the run may still show that the program is certainly at fault.
static v1::ProgramRun runBeforePasses(const Snapshot &Module,
                                      const Symbol &Main, const Names &Name,
                                      unsigned ArgumentCount) {
  Program Strict(Module, Side::Before, ArgumentCount);
  v1::ProgramRun Run = Strict.run(Main, Name);
  if (!Strict.endedInDoubtfulAliasing())
    return Run;
  Program Lenient(Module, Side::Before, ArgumentCount);
  Lenient.ignoreDoubtfulAliasing();
  v1::ProgramRun Whole = Lenient.run(Main, Name);
  return Whole.has_undefined_behavior() ? Whole : Run;
}

/// A program may count on being given arguments. Its undefined behaviour is its
/// own fault only if it is there with some too.
static v1::ProgramRun runOriginal(const Snapshot &Module, const Symbol &Main,
                                  const Names &Name) {
  constexpr unsigned MaxArguments = 4;
  v1::ProgramRun Run = runBeforePasses(Module, Main, Name, 1);
  for (unsigned Count = 2;
       Count <= MaxArguments && Run.has_undefined_behavior() &&
       !Main.Body->Parameters.empty();
       ++Count) {
    v1::ProgramRun Other = runBeforePasses(Module, Main, Name, Count);
    if (Other.has_undefined_behavior() &&
        Other.end().instruction() == Run.end().instruction())
      continue;
    Run.set_detail("may need arguments, as without any it " +
                   Run.undefined_behavior());
    Run.set_obstacle(v1::OBSTACLE_UNDEFINED_BEFORE);
  }
  return Run;
}

v1::ProgramRun runProgram(const Snapshot &Module, const llvm::Module &Live,
                          Side As) {
  const Symbol *Main = Module.find("main");
  auto Lists = [&](StringRef Name) {
    const Symbol *List = Module.find(Name);
    return List && List->Size != 0;
  };
  if (isDefined(Main) && !Lists("llvm.global_ctors") &&
      !Lists("llvm.global_dtors"))
    return As == Side::Before
               ? runOriginal(Module, *Main, Names(Module, Live))
               : Program(Module, As).run(*Main, Names(Module, Live));
  v1::ProgramRun NotRun;
  NotRun.set_obstacle(v1::OBSTACLE_UNSUPPORTED);
  NotRun.set_detail("has constructors or destructors");
  return NotRun;
}

} // namespace passblame::evaluator
