#include "pipelines/linked/drivers/ParseErrors.h"

#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "support/text/Wording.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace passblame {

static bool isBitcodeFile(MemoryBufferRef File) {
  return identify_magic(File.getBuffer()) == file_magic::bitcode;
}

static Error explainBitcodeError(MemoryBufferRef File, StringRef Problem) {
  std::string Producer =
      expectedToOptional(getBitcodeProducerString(File)).value_or("");
  StringRef Version = Producer;
  unsigned Major = 0;
  if (Version.consume_front("LLVM") && !Version.consumeInteger(10, Major) &&
      Major > LLVM_VERSION_MAJOR) {
    auto Reader = flags().Toolchains.lower_bound(Major);
    return invalidInput(
        formatv("{0} was written by LLVM {1}, which LLVM {2} cannot read; {3}",
                File.getBufferIdentifier(), Major, LLVM_VERSION_MAJOR,
                Reader == flags().Toolchains.end()
                    ? "it takes a worker of that version or a later one"
                    : "use --llvm " + Reader->second));
  }
  return invalidInput(File.getBufferIdentifier() +
                      " is truncated or damaged bitcode: " + Problem);
}

/// The program that unpacks \p Bytes, if they are compressed.
static StringRef decompressorFor(StringRef Bytes) {
  for (auto [Magic, Program] : {std::pair{"\x1F\x8B", "gzip"},
                                {"\x28\xB5\x2F\xFD", "zstd"},
                                {"\xFD\x37\x7A\x58\x5A", "xz"},
                                {"BZh", "bzip2"}})
    if (Bytes.starts_with(Magic))
      return Program;
  return "";
}

/// Explains a parse error by where \p Text seems to be copied from, such as an
/// IR dump or Compiler Explorer. Returns an empty string if nothing fits.
static std::string explainOrigin(StringRef Text, StringRef Problem) {
  size_t Dumps = Text.count("*** IR Dump ");
  if (Dumps > 1)
    return formatv("is a log with {0} IR dumps, and not one module; keep one "
                   "dump, made with -print-module-scope",
                   Dumps);
  bool LacksDefinition = Problem.starts_with("use of undefined ");
  if (Dumps == 1 && LacksDefinition)
    return "is the IR dump of a part of a module; make it again with "
           "-print-module-scope";

  // Compiler Explorer hides all that is not a function or a global.
  bool HasHeader =
      Text.contains("source_filename") || Text.contains("target datalayout");
  bool LacksMetadata = Problem.starts_with("use of undefined metadata") &&
                       !Regex("^![0-9]+ = ", Regex::Newline).match(Text);
  bool LacksDeclarations = Problem.starts_with("use of undefined value '@") &&
                           !HasHeader && !Text.contains("declare ");
  bool IsDemangled =
      Regex(R"(@[A-Za-z_][^ ("]*(::|\([^()%]*\)( const)?\())").match(Text);
  StringRef Cause;
  if (LacksMetadata)
    Cause = "its metadata is missing";
  else if (LacksDeclarations)
    Cause = "its declarations are missing";
  else if (IsDemangled)
    Cause = "its names are demangled";
  else
    return "";
  return formatv(
      "is not a whole module, as {0}; if it is from Compiler Explorer, turn "
      "off its filters and \"Demangle identifiers\", and copy it again",
      Cause);
}

Error explainParseError(MemoryBufferRef File, const SMDiagnostic &Problem) {
  StringRef Name = File.getBufferIdentifier(), Bytes = File.getBuffer();
  if (isBitcodeFile(File))
    return explainBitcodeError(File, Problem.getMessage());
  if (hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()}))
    return invalidInput(Name + " is UTF-16 text; save it as UTF-8");
  if (StringRef Program = decompressorFor(Bytes); !Program.empty())
    return invalidInput(Name + " is compressed with " + Program +
                        "; unpack it with `" + Program + " -d`");
  if (Bytes.take_front(1024).contains('\0'))
    return invalidInput(Name + " is not LLVM IR but some other binary file, "
                               "such as an object or an archive; compile with "
                               "-emit-llvm");

  std::string Text;
  raw_string_ostream Stream(Text);
  if (std::string Cause = explainOrigin(Bytes, Problem.getMessage());
      !Cause.empty())
    Stream << Name << " " << Cause << "\n";
  Problem.print(nullptr, Stream, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  // A web page or a terminal leaves these in copied text, where nobody sees
  // them.
  for (auto [Sequence, What] :
       {std::pair{"\xC2\xA0", "a no-break space (U+00A0)"},
        {"\xE2\x80\x8B", "a zero-width space (U+200B)"},
        {"\x1B[", "terminal colour codes"}})
    if (Problem.getLineContents().contains(Sequence))
      Stream << "the line has " << What << ", which LLVM cannot read\n";
  return invalidInput(Text);
}

bool lacksAttributes(StringRef Text) {
  return !isBitcodeFile({Text, ""}) && !Text.contains("attributes #") &&
         Regex("^define .*\\).* #[0-9]+ ", Regex::Newline).match(Text);
}

Error checkHasContent(MemoryBufferRef File, const Module &M) {
  if (!M.global_values().empty() || !M.named_metadata_empty() ||
      !M.getModuleInlineAsm().empty())
    return Error::success();
  StringRef Name = File.getBufferIdentifier();
  if (File.getBuffer().trim().empty())
    return invalidInput(Name + " is empty");
  if (isBitcodeFile(File)) {
    auto Info = expectedToOptional(getBitcodeLTOInfo(File));
    return invalidInput(Name +
                        (Info && Info->HasSummary ? OnlySummary : EmptyModule));
  }
  return invalidInput(Name + " holds no functions, globals or metadata");
}

} // namespace passblame
