#include "pipelines/linked/evaluator/report/Names.h"

#include "pipelines/linked/Text.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace passblame::evaluator {

std::string Names::object(ObjectId Id) const {
  if (spaceOf(Id) == Space::Input)
    return formatv("obj{0}", indexOf(Id) + 1);
  if (spaceOf(Id) == Space::Local)
    return "local";
  for (Side When : {Side::After, Side::Before})
    if (const Symbol *Named = Module.find(Id, When))
      return "@" + toUtf8(Named->Name);
  return "a function pointer";
}

std::string Names::bytes(ObjectId Id, int64_t Offset) const {
  return formatv("{0}[{1}]", object(Id), Offset);
}

std::string Names::value(const Lane &Value, const Field &Type,
                         Machine &In) const {
  if (!Value.isDefined())
    return Value.isPoison() ? "poison" : "unknown";
  if (const Object *Of = In.memory().find(Value.Object))
    return "&" + (Of->Is == Object::Function
                      ? object(Of->Id)
                      : bytes(Of->Id, Value.offset() - Of->Start));
  if (Value.MayBeUndef && Value.Loose.isAllOnes())
    return "undef";
  SmallString<32> Text;
  if (Type.Format)
    APFloat(*Type.Format, Value.Bits).toString(Text);
  else if (Type.IsPointer && Value.Bits.isZero())
    Text = "null";
  else if (Type.Width == 1)
    Text = Value.Bits.isOne() ? "true" : "false";
  else
    Value.Bits.toStringSigned(Text);
  if (Type.Format && APFloat(*Type.Format, Value.Bits).isNaN())
    Text +=
        " (" + toString(Value.Bits, 16, false, /*formatAsCLiteral=*/true) + ")";
  return std::string(Text) +
         (Value.Loose.isZero() ? "" : " (among other choices)");
}

const Function *Names::function(ObjectId Id) const {
  const Symbol *Named = Module.find(Id, Side::After);
  if (!Named)
    return nullptr;
  if (!Named->Name.empty())
    return Live.getFunction(Named->Name);
  auto Found =
      find_if(Live, [&](const Function &F) { return Module.isUnnamed(F, Id); });
  return Found == Live.end() ? nullptr : &*Found;
}

v1::ProgramRun::Place Names::place(Location At) const {
  v1::ProgramRun::Place Found;
  const Function *F = function(At.Function);
  if (!F || At.Index >= F->getInstructionCount())
    return Found;
  const Instruction &I = *std::next(inst_begin(F), static_cast<int>(At.Index));
  std::string Text;
  raw_string_ostream(Text) << I;
  Found.set_function(toUtf8(F->getName()));
  Found.set_instruction(excerpt(StringRef(Text).split(", !").first.trim(), 1));
  if (const DILocation *Line = I.getDebugLoc(); Line && Line->getLine())
    Found.set_source(toUtf8(formatv("{0}:{1}:{2}", Line->getFilename(),
                                    Line->getLine(), Line->getColumn())
                                .str()));
  return Found;
}

} // namespace passblame::evaluator
