#include "pipelines/linked/evaluator/report/Counterexample.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/evaluator/report/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace passblame::evaluator {

namespace {

class Describer {
public:
  Describer(Trial &Runs, const llvm::Module &Live)
      : Runs(Runs), Outside(Runs.Outside), Name(Runs.Module, Live),
        Called(*Name.function(Runs.Called.After.Id)) {}

  v1::Counterexample run(const Mismatch &Found) {
    Shown.set_difference(Found.Is);
    Shown.set_function(toUtf8(Called.getName()));
    addInputs();
    addDifference(Found);
    return Shown;
  }

private:
  std::string call(ObjectId Callee, int64_t Count) const {
    return Count ? formatv("call {0} of {1}", Count, Name.object(Callee)).str()
                 : "a call of " + Name.object(Callee);
  }

  std::string placeInMemory(const Content &In, int64_t Offset) const {
    if (!In.Call)
      return Name.bytes(In.Owner, Offset);
    if (!In.Address)
      return formatv("what {0} writes at byte {1} of its argument {2}",
                     call(In.Owner, In.Call), Offset, In.Argument + 1);
    int64_t Start = Runs.Before.memory().find(In.Address->Object)->Start;
    return formatv(
        "what {0} writes to {1}", call(In.Owner, In.Call),
        Name.bytes(In.Address->Object, In.Address->offset() - Start + Offset));
  }

  std::string nameOf(const Place &Where) const {
    if (Where.Is == Place::Memory)
      return placeInMemory(Outside.content(Where.Owner), Where.Position);
    if (Where.Is == Place::Unwinding)
      return "whether " + call(Where.Owner, Where.Position) + " unwinds";
    if (Where.Is == Place::Exception)
      return "the exception's address";
    if (Where.Is == Place::Result)
      return "the result of " + call(Where.Owner, Where.Position);
    std::string Text;
    raw_string_ostream Stream(Text);
    Called.getArg(Where.Owner)->printAsOperand(Stream, /*PrintType=*/false);
    return toUtf8(Text);
  }

  void add(const std::string &What, const std::string &Value) {
    v1::Counterexample::Input &New = *Shown.add_inputs();
    New.set_name(What);
    New.set_value(Value);
  }

  void addInputs() {
    ArrayRef<Draw> Rest = Outside.draws();
    while (!Rest.empty()) {
      const Draw &First = Rest.front();
      size_t Count = 1;
      while (Count < Rest.size() && Rest[Count].Where.Element == Count)
        ++Count;
      SmallVector<std::string> Values;
      for (const Draw &Each : Rest.take_front(Count))
        Values.push_back(Name.value(Each.Value, Each.Type, Runs.Before));
      bool IsZero = all_of(Rest.take_front(Count), [](const Draw &Each) {
        return Each.Value.isNull();
      });
      Rest = Rest.drop_front(Count);

      std::string Value =
          First.Where.Element ? "<" + join(Values, ", ") + ">" : Values[0];
      if (First.Where.Is == Place::Memory && !First.Type.IsPointer &&
          !First.Type.Format)
        Value = formatv("i{0} {1}", First.Type.Width, Value);
      if (IsZero && First.Where.Is != Place::Argument)
        Shown.set_rest_is_zero(Shown.rest_is_zero() ||
                               First.Where.Is != Place::Unwinding);
      else
        add(nameOf(First.Where), Value);
    }
    for (auto [N, Each] : enumerate(Outside.objects()))
      if (Each.Start)
        add(Name.object(objectId(Space::Input, N)),
            formatv("the {0} bytes from offset {1}, aligned to {2} only",
                    Each.Bounds.End - Each.Bounds.Begin, Each.Bounds.Begin,
                    Each.Bounds.Align));
  }

  std::string callee(const Machine &In) const {
    const Call &Made = In.call();
    if (Made.Site->Intrinsic)
      return "@" + Intrinsic::getBaseName(Made.Site->Kind).str();
    return Made.Site->Has.IsAssembly ? "inline assembly"
                                     : Name.object(Made.Target.Object);
  }

  std::string action(const Machine &In) const {
    bool IsCountNeeded = Runs.Before.status() == Machine::AtCall &&
                         Runs.After.status() == Machine::AtCall &&
                         callee(Runs.Before) == callee(Runs.After);
    if (In.status() == Machine::AtCall)
      return "calls " + callee(In) +
             (IsCountNeeded
                  ? formatv(" with {0} arguments", In.call().Arguments.size())
                        .str()
                  : "");
    return In.status() == Machine::Returned ? "returns" : "unwinds";
  }

  void notePoison(const Lane &Value) {
    Shown.set_poison_from(Name.place(Runs.After.originOf(Value)).instruction());
  }

  void addUndefined() {
    const Halt &Why = Runs.After.halt();
    ArrayRef<Field> Type = Runs.Called.Before.Body->Result->Fields;
    std::string Before = action(Runs.Before);
    if (Runs.Before.status() == Machine::Returned && Type.size() == 1)
      Before += " " + Name.value(Runs.Before.result()[0], Type[0], Runs.Before);
    Shown.set_before(Before);
    Shown.set_after(Why.What);
    if (Runs.After.Steps)
      Shown.set_undefined_at(Name.place(Why.At).instruction());
    if (Why.Culprit)
      notePoison(*Why.Culprit);
  }

  void addDifference(const Mismatch &Found) {
    if (Found.Is == v1::DIFFERENCE_UNDEFINED_BEHAVIOR)
      return addUndefined();
    if (Found.Is == v1::DIFFERENCE_ACTION) {
      Shown.set_before(Found.IsVolatile ? "makes some volatile accesses"
                                        : action(Runs.Before));
      Shown.set_after(Found.IsVolatile ? "makes others" : action(Runs.After));
      return;
    }
    std::string Subject = "the result";
    const Shape *Type = Runs.Called.Before.Body->Result;
    bool IsAtCall = Runs.Before.status() == Machine::AtCall;
    if (Found.Address) {
      const Object &Of = *Runs.Before.memory().find(Found.Address->Object);
      Subject = formatv("the i{0} at {1}, as it {2},", Found.Type.Width,
                        Name.bytes(Of.Id, Found.Address->offset() - Of.Start),
                        IsAtCall ? "calls " + callee(Runs.Before)
                                 : action(Runs.Before));
    } else if (IsAtCall) {
      Subject = formatv("argument {0} of {1}", Found.Argument + 1,
                        callee(Runs.Before));
      Type = Runs.Before.call().Site->Operands[Found.Argument].Type;
    }
    if (!Found.Address && Type->size() > 1)
      Subject = formatv("element {0} of {1}", Found.Element, Subject);
    Shown.set_subject(Subject);
    Shown.set_before(Name.value(Found.Before, Found.Type, Runs.Before));
    Shown.set_after(Name.value(Found.After, Found.Type, Runs.After));
    notePoison(Found.After);
  }

  Trial &Runs;
  const World &Outside;
  const Names Name;
  const Function &Called;
  v1::Counterexample Shown;
};

} // namespace

v1::Counterexample describe(Trial &Runs, const Mismatch &Found,
                            const llvm::Module &Live) {
  v1::Counterexample Shown = Describer(Runs, Live).run(Found);
  Shown.set_driver(driverFor(Runs, Found, Live));
  return Shown;
}

} // namespace passblame::evaluator
