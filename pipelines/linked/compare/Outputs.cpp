#include "pipelines/linked/compare/Outputs.h"

#include "pipelines/linked/compare/Fingerprint.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

#include <list>
#include <map>

using namespace llvm;

namespace passblame {

/// Maps the name of a section or function to its content.
using Parts = std::map<std::string, std::string>;

/// Removes all digits. The number that makes a name unique depends on all the
/// names that were created before it.
static std::string unnumbered(Expected<StringRef> Name) {
  std::string Text = expectedToOptional(std::move(Name)).value_or("").str();
  std::erase_if(Text, isDigit);
  return Text;
}

static bool isLoaded(const object::SectionRef &Section) {
  return !Section.isDebugSection() &&
         (Section.isText() || Section.isData() || Section.isBerkeleyText());
}

/// asan writes the names of globals, such as `str.7`, among the strings.
static std::string contentOf(const object::SectionRef &Section) {
  StringRef Content = expectedToOptional(Section.getContents()).value_or("");
  if (!StringRef(unnumbered(Section.getName())).starts_with(".rodata.str"))
    return Content.str();
  std::string Strings;
  for (StringRef Each : split(Content, '\0')) {
    StringRef Stem = Each.rtrim("0123456789");
    Strings += Stem.ends_with(".") ? Stem.drop_back() : Each;
    Strings += '\0';
  }
  return Strings;
}

static Parts partsOf(const object::ObjectFile &Object) {
  Parts All;
  for (const object::SectionRef &Section : Object.sections()) {
    if (isLoaded(Section))
      All["section " + unnumbered(Section.getName())] += contentOf(Section);
    auto Target = expectedToOptional(Section.getRelocatedSection());
    if (!Target || *Target == Object.section_end() || !isLoaded(**Target))
      continue;
    std::string &Text = All["section " + unnumbered((*Target)->getName())];
    for (const object::RelocationRef &Each : Section.relocations()) {
      Text += utostr(Each.getOffset()) + " " + utostr(Each.getType());
      if (Each.getSymbol() != Object.symbol_end())
        Text += unnumbered(Each.getSymbol()->getName());
    }
  }
  return All;
}

/// Comments and the numbers of local labels differ from one printer to the
/// next.
static Parts partsOfAssembly(StringRef Text) {
  static const Regex Comment("[ \t](#+|//|;|@|!) .*"),
      Label("(L|\\$)(tmp|BB|pcrel_hi|func_)[a-z]*[0-9_]+");
  std::string Instructions;
  for (StringRef Line : split(Text, '\n')) {
    if (!Line.consume_front("\t") || Line.empty() || !isAlpha(Line.front()))
      continue;
    std::string Code = Comment.sub("", Line);
    while (Label.match(Code))
      Code = Label.sub("", Code);
    Instructions += StringRef(Code).rtrim().str() + "\n";
  }
  return {{"instructions", Instructions}};
}

static void addFunctions(const Module &M, Parts &All) {
  for (const Function &F : M)
    if (!F.isDeclaration())
      All["function " + F.getName().str()] += utostr(fingerprint(F));
}

static Expected<Parts> partsOf(StringRef Output) {
  MemoryBufferRef File(Output, "output");
  if (auto Object =
          expectedToOptional(object::ObjectFile::createObjectFile(File)))
    return partsOf(**Object);

  // Fingerprints remember types by their addresses, so no context is freed.
  static auto &Contexts = *new std::list<LLVMContext>;
  LLVMContext &Context = Contexts.emplace_back();
  // A split LTO unit has two modules.
  if (auto Modules = expectedToOptional(getBitcodeModuleList(File))) {
    Parts All;
    for (BitcodeModule &Each : *Modules) {
      Expected<std::unique_ptr<Module>> M = Each.parseModule(Context);
      if (!M)
        return M.takeError();
      addFunctions(**M, All);
    }
    return All;
  }
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIR(File, Problem, Context);
  if (!M && Output.contains("\t."))
    return partsOfAssembly(Output);
  if (!M)
    return createStringError("it is not an object, assembly or a module");
  Parts All;
  addFunctions(*M, All);
  return All;
}

Expected<std::string> firstDifference(StringRef A, StringRef B) {
  Parts InA, InB;
  if (Error Failed = partsOf(A).moveInto(InA))
    return Failed;
  if (Error Failed = partsOf(B).moveInto(InB))
    return Failed;
  // Other sections tend to differ because the code does.
  auto IsCode = [](StringRef Name) { return Name.contains("text"); };
  std::string First;
  for (const Parts &Side : {InA, InB})
    for (const auto &[Name, Content] : Side) {
      if (InA[Name] == InB[Name])
        continue;
      if (First.empty() || (IsCode(Name) && !IsCode(First)))
        First = Name;
    }
  return First;
}

} // namespace passblame
