// Writes a counterexample as IR that stock tools can run. That takes a wrong
// value which is not poison, and an input that is only arguments and memory.

#include "pipelines/linked/Text.h"
#include "pipelines/linked/evaluator/report/Counterexample.h"
#include "pipelines/linked/evaluator/report/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace passblame::evaluator {

namespace {

class DriverWriter {
public:
  DriverWriter(Trial &Runs, const llvm::Module &Live)
      : Runs(Runs), Live(Live),
        Called(*Names(Runs.Module, Live).function(Runs.Called.After.Id)) {}

  std::string run(const Mismatch &Found) {
    std::string Text;
    for (size_t N = 0; N < Runs.Outside.objects().size(); ++N) {
      auto [Begin, End] = boundsOf(objectId(Space::Input, N));
      Text += formatv(
          "@passblame_obj{0} = global [{1} x i8] zeroinitializer, align {2}\n",
          N + 1, End - Begin, Align);
    }
    Text += "\n; Returns 0 if the result is that of the code before the pass.\n"
            "define i32 @passblame_driver() {\n";
    Text += stores() + call();
    if (Found.Address)
      Text +=
          formatv("  %got = load {0}, ptr {1}, align 1\n", typeOf(Found.Type),
                  address(Found.Address->Object, Found.Address->offset()));
    else
      Text += extract(Found);
    Field Compared{.Width = Found.Type.Width,
                   .IsPointer = Found.Type.IsPointer};
    Text += formatv("  %wrong = icmp ne {0} %got, {1}\n", typeOf(Compared),
                    constant(Found.Before, Compared));
    Text += "  %status = zext i1 %wrong to i32\n  ret i32 %status\n}\n";
    return CanRun ? toUtf8(Text) : "";
  }

private:
  static constexpr int64_t Align = 64;

  static std::string printed(const Type &T) {
    std::string Text;
    raw_string_ostream Stream(Text);
    T.print(Stream, /*IsForDebug=*/false, /*NoDetails=*/true);
    return Text;
  }

  static std::string printed(const GlobalValue &Named) {
    std::string Text;
    raw_string_ostream Stream(Text);
    Named.printAsOperand(Stream, /*PrintType=*/false);
    return Text;
  }

  static std::string typeOf(const Field &Part) {
    return Part.IsPointer ? "ptr" : formatv("i{0}", Part.Width).str();
  }

  std::pair<int64_t, int64_t> boundsOf(ObjectId Id) const {
    const Extent &Old = Runs.Before.memory().find(Id)->Used;
    const Extent &New = Runs.After.memory().find(Id)->Used;
    return {std::min(Old.Begin, New.Begin) & -Align,
            std::max(Old.End, New.End) + 1};
  }

  std::string address(ObjectId Id, int64_t Offset) {
    std::string Base;
    if (spaceOf(Id) == Space::Input) {
      Base = formatv("@passblame_obj{0}", indexOf(Id) + 1);
      Offset -= boundsOf(Id).first + Runs.Before.memory().find(Id)->Start;
    } else if (const Symbol *Named = Runs.Module.find(Id, Side::After);
               spaceOf(Id) == Space::Symbol && Named &&
               Live.getNamedValue(Named->Name)) {
      Base = printed(*Live.getNamedValue(Named->Name));
    }
    CanRun &= !Base.empty();
    return Offset
               ? formatv("getelementptr (i8, ptr {0}, i64 {1})", Base, Offset)
                     .str()
               : Base;
  }

  /// A float is given as the integer that has its bits.
  std::string constant(const Lane &Value, const Field &Part) {
    CanRun &= Value.isSure() && !Part.MayUseNull;
    if (Value.Object) {
      std::string Pointer = address(Value.Object, Value.offset());
      return Part.IsPointer
                 ? Pointer
                 : formatv("ptrtoint (ptr {0} to i{1})", Pointer, Part.Width)
                       .str();
    }
    std::string Number = toString(Value.Bits, 10, /*Signed=*/Part.Width > 1);
    return Part.IsPointer
               ? formatv("inttoptr (i{0} {1} to ptr)", Part.Width, Number).str()
               : Number;
  }

  std::string stores() {
    std::string Text;
    for (const Draw &Each : Runs.Outside.draws()) {
      if (Each.Where.Is == Place::Argument)
        continue;
      CanRun &= Each.Where.Is == Place::Memory;
      if (!CanRun)
        break;
      ObjectId Owner = Runs.Outside.content(Each.Where.Owner).Owner;
      const Object &Of = *Runs.Before.memory().find(Owner);
      CanRun &= !Of.Named || !Of.Named->IsConstant;
      Text += formatv("  store {0} {1}, ptr {2}, align 1\n", typeOf(Each.Type),
                      constant(Each.Value, Each.Type),
                      address(Owner, Of.Start + Each.Where.Position));
    }
    return Text;
  }

  std::string argument(const Argument &Parameter) {
    Type *T = Parameter.getType();
    CanRun &= !T->isAggregateType();
    SmallVector<std::string> Elements;
    for (const Draw &Each : Runs.Outside.draws()) {
      if (Each.Where.Is != Place::Argument ||
          Each.Where.Owner != Parameter.getArgNo())
        continue;
      std::string Element = printed(*T->getScalarType());
      std::string Value = constant(Each.Value, Each.Type);
      if (Each.Type.Format)
        Value = formatv("bitcast (i{0} {1} to {2})", Each.Type.Width, Value,
                        Element);
      Elements.push_back(
          T->isVectorTy() ? formatv("{0} {1}", Element, Value).str() : Value);
    }
    // These decide how it is passed.
    AttributeSet All =
        Called.getAttributes().getParamAttrs(Parameter.getArgNo());
    std::string Text = printed(*T) + " ";
    for (Attribute::AttrKind Kind :
         {Attribute::SExt, Attribute::ZExt, Attribute::InReg, Attribute::ByVal,
          Attribute::StructRet})
      if (All.hasAttribute(Kind))
        Text += All.getAttribute(Kind).getAsString() + " ";
    return Text + (T->isVectorTy() ? "<" + join(Elements, ", ") + ">"
                                   : join(Elements, ""));
  }

  std::string call() {
    SmallVector<std::string> Arguments;
    for (const Argument &Parameter : Called.args())
      Arguments.push_back(argument(Parameter));
    CanRun &= !Called.isVarArg() && Called.hasName();
    return formatv("  {0}call cc {1} {2} {3}({4})\n",
                   Called.getReturnType()->isVoidTy() ? "" : "%result = ",
                   Called.getCallingConv(), printed(*Called.getReturnType()),
                   printed(Called), join(Arguments, ", "));
  }

  std::string extract(const Mismatch &Found) {
    Type *T = Called.getReturnType();
    std::string Text, Value = "%result";
    if (T->isVectorTy() || T->isStructTy()) {
      CanRun &= T->isVectorTy() || all_of(T->subtypes(), [](Type *Member) {
                  return Member->isIntOrPtrTy() || Member->isFloatingPointTy();
                });
      Text = formatv("  %part = {0} {1} %result, {2}{3}\n",
                     T->isVectorTy() ? "extractelement" : "extractvalue",
                     printed(*T), T->isVectorTy() ? "i32 " : "", Found.Element);
      Value = "%part";
      T = T->getContainedType(T->isVectorTy() || !CanRun ? 0 : Found.Element);
    }
    CanRun &= !T->isAggregateType();
    return Text + formatv("  %got = bitcast {0} {1} to {2}\n", printed(*T),
                          Value, typeOf(Found.Type))
                      .str();
  }

  Trial &Runs;
  const llvm::Module &Live;
  const Function &Called;
  bool CanRun = true;
};

} // namespace

std::string driverFor(Trial &Runs, const Mismatch &Found,
                      const llvm::Module &Live) {
  auto IsMissing = [&](const GlobalObject &Named) {
    const Symbol *Copy = Runs.Module.find(Named.getName());
    return Named.isDeclaration() && !Named.use_empty() && Copy &&
           !Copy->Library;
  };
  bool IsWrongValue =
      Found.Is == v1::DIFFERENCE_RESULT || Found.Is == v1::DIFFERENCE_MEMORY;
  if (!IsWrongValue || !Found.After.isSure() || Runs.madeCalls() ||
      Runs.Before.status() != Machine::Returned ||
      any_of(Live.global_objects(), IsMissing))
    return "";
  return DriverWriter(Runs, Live).run(Found);
}

} // namespace passblame::evaluator
