#include "pipelines/linked/listeners/ObjectParts.h"

#include "pipelines/linked/drivers/PassTracker.h"

#include "llvm-c/Disassembler.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Mangler.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace llvm;
using namespace llvm::object;

namespace passblame {

template <typename T> static T orDefault(Expected<T> Value) {
  return expectedToOptional(std::move(Value)).value_or(T());
}

static bool isCompared(const SectionRef &Section) {
  StringRef Name = orDefault(Section.getName());
  // Debug info adds frame information to functions that have no other.
  bool IsUnwind = Name.contains("eh_frame") || Name.contains("unwind");
  return !Section.isDebugSection() && !IsUnwind && !Name.starts_with(".BTF") &&
         (Section.isText() || Section.isData() || Section.isBerkeleyText());
}

/// A symbol that the object defines is described by its section and offset,
/// because the names of temporary symbols are numbered.
static std::string describeTarget(const ObjectFile &Object,
                                  const RelocationRef &Relocation) {
  symbol_iterator Symbol = Relocation.getSymbol();
  if (Symbol == Object.symbol_end())
    return "";
  int64_t Addend = isa<ELFObjectFileBase>(Object)
                       ? orDefault(ELFRelocationRef(Relocation).getAddend())
                       : 0;
  auto SymbolSection = expectedToOptional(Symbol->getSection());
  if (!SymbolSection || *SymbolSection == Object.section_end())
    return formatv("{0}+{1}", orDefault(Symbol->getName()), Addend);
  return formatv("{0}+{1}", orDefault((*SymbolSection)->getName()),
                 orDefault(Symbol->getAddress()) -
                     (*SymbolSection)->getAddress() + Addend);
}

namespace {

struct Piece {
  std::string Function;
  std::string Relocations;
};
/// The pieces of one section, by their offsets.
using Pieces = std::map<uint64_t, Piece>;

struct InFileOrder {
  bool operator()(const SectionRef &A, const SectionRef &B) const {
    return A.getIndex() < B.getIndex();
  }
};
using Layout = std::map<SectionRef, Pieces, InFileOrder>;

} // namespace

static Layout findFunctions(const ObjectFile &Object, const Module &M) {
  StringMap<std::string> BySymbol;
  Mangler Symbols;
  for (const Function &F : M) {
    SmallString<64> Symbol;
    Symbols.getNameWithPrefix(Symbol, &F, /*CannotUsePrivateLabel=*/false);
    BySymbol[Symbol] = nameOf(F);
  }

  Layout Sections;
  for (const SectionRef &Section : Object.sections())
    if (isCompared(Section))
      Sections[Section].try_emplace(0);
  for (const SymbolRef &Symbol : Object.symbols()) {
    auto SymbolSection = expectedToOptional(Symbol.getSection());
    auto Function = BySymbol.find(orDefault(Symbol.getName()));
    if (Function != BySymbol.end() && SymbolSection &&
        *SymbolSection != Object.section_end() &&
        Sections.contains(**SymbolSection))
      Sections[**SymbolSection]
              [orDefault(Symbol.getAddress()) - (*SymbolSection)->getAddress()]
                  .Function = Function->second;
  }
  return Sections;
}

std::vector<ObjectPart> splitObject(StringRef Bytes, const Module &M) {
  std::unique_ptr<ObjectFile> Object =
      orDefault(ObjectFile::createObjectFile({Bytes, "object"}));
  if (!Object)
    return {{"", "", xxh3_64bits(Bytes)}};

  Layout Sections = findFunctions(*Object, M);
  for (const SectionRef &RelocationSection : Object->sections()) {
    auto Target = expectedToOptional(RelocationSection.getRelocatedSection());
    if (!Target || *Target == Object->section_end() ||
        !Sections.contains(**Target))
      continue;
    for (const RelocationRef &Each : RelocationSection.relocations()) {
      auto &[Start, Owner] =
          *std::prev(Sections[**Target].upper_bound(Each.getOffset()));
      Owner.Relocations +=
          formatv("{0} {1} {2};", Each.getOffset() - Start, Each.getType(),
                  describeTarget(*Object, Each));
    }
  }

  // Other formats have addresses in the code, which debug sections can move.
  bool HasNoAddresses = Object->isELF() || Object->isCOFF();
  std::vector<ObjectPart> Parts;
  std::string Rest;
  for (const auto &[Section, SectionPieces] : Sections) {
    StringRef Content = orDefault(Section.getContents());
    for (auto It = SectionPieces.begin(); It != SectionPieces.end(); ++It) {
      const auto &[Start, Own] = *It;
      auto Next = std::next(It);
      uint64_t End = Next == SectionPieces.end() ? Content.size() : Next->first;
      StringRef Code = Content.slice(Start, End);
      if (Own.Function.empty())
        Rest += Code.str() + Own.Relocations;
      else
        Parts.push_back({Own.Function, Code,
                         xxh3_64bits(Code.str() + Own.Relocations),
                         HasNoAddresses || Own.Relocations.empty()});
    }
  }
  Parts.push_back({"", "", xxh3_64bits(Rest), HasNoAddresses});
  return Parts;
}

std::string disassemble(const ObjectPart &Part, Module &M) {
  const Function *F = findFunction(M, Part.Function);
  if (!F)
    return "";
  InitializeAllDisassemblers();
  auto Attribute = [&](StringRef Name) {
    return F->getFnAttribute(Name).getValueAsString().str();
  };
  std::unique_ptr<void, decltype(&LLVMDisasmDispose)> Decoder(
      LLVMCreateDisasmCPUFeatures(Triple(M.getTargetTriple()).str().c_str(),
                                  Attribute("target-cpu").c_str(),
                                  Attribute("target-features").c_str(), nullptr,
                                  0, nullptr, nullptr),
      LLVMDisasmDispose);

  std::string Text;
  std::vector<uint8_t> Code(Part.Code.begin(), Part.Code.end());
  for (size_t At = 0, Size = 0; At < Code.size(); At += Size) {
    std::array<char, 1024> Line{};
    Size = Decoder ? LLVMDisasmInstruction(Decoder.get(), &Code[At],
                                           Code.size() - At, At, Line.data(),
                                           Line.size())
                   : 0;
    if (Size == 0) {
      Size = std::min<size_t>(4, Code.size() - At);
      Text += "  " + toHex(Part.Code.substr(At, Size)) + "\n";
      continue;
    }
    SmallVector<StringRef> Words;
    SplitString(Line.data(), Words);
    Text += "  " + join(Words, " ") + "\n";
  }
  return Text;
}

} // namespace passblame
