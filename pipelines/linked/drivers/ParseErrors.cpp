#include "pipelines/linked/drivers/ParseErrors.h"

#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Rejection.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ConvertUTF.h"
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
  bool IsNewer = Version.consume_front("LLVM") &&
                 !Version.consumeInteger(10, Major) &&
                 Major > LLVM_VERSION_MAJOR;
  if (!IsNewer)
    return reject(v1::REASON_DAMAGED_BITCODE,
                  {{"file", File.getBufferIdentifier()}, {"detail", Problem}});

  auto Reader = flags().Toolchains.lower_bound(Major);
  bool HasReader = Reader != flags().Toolchains.end();
  return reject(HasReader ? v1::REASON_NEWER_BITCODE
                          : v1::REASON_BITCODE_NEEDS_WORKER,
                {{"file", File.getBufferIdentifier()},
                 {"producer", std::to_string(Major)},
                 {"version", std::to_string(LLVM_VERSION_MAJOR)},
                 {"toolchain", HasReader ? Reader->second : ""}});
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

static size_t countDumps(StringRef Text) { return Text.count("*** IR Dump "); }

/// Explains a parse error by where \p Text seems to be copied from, such as an
/// IR dump or Compiler Explorer.
static v1::ReasonCode classifyText(StringRef Text, StringRef Problem) {
  if (countDumps(Text) > 1)
    return v1::REASON_LOG_OF_DUMPS;
  if (countDumps(Text) == 1 && Problem.starts_with("use of undefined "))
    return v1::REASON_PARTIAL_DUMP;

  // Compiler Explorer hides all that is not a function or a global.
  bool HasHeader =
      Text.contains("source_filename") || Text.contains("target datalayout");
  if (Problem.starts_with("use of undefined metadata") &&
      !Regex("^![0-9]+ = ", Regex::Newline).match(Text))
    return v1::REASON_METADATA_FILTERED;
  if (Problem.starts_with("use of undefined value '@") && !HasHeader &&
      !Text.contains("declare "))
    return v1::REASON_DECLARATIONS_FILTERED;
  if (Regex(R"(@[A-Za-z_][^ ("]*(::|\([^()%]*\)( const)?\())").match(Text))
    return v1::REASON_NAMES_DEMANGLED;
  return v1::REASON_PARSE_ERROR;
}

Error explainParseError(MemoryBufferRef File, const SMDiagnostic &Problem) {
  StringRef Name = File.getBufferIdentifier(), Bytes = File.getBuffer();
  if (isBitcodeFile(File))
    return explainBitcodeError(File, Problem.getMessage());
  if (hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()}))
    return reject(v1::REASON_UTF16_TEXT, {{"file", Name}});
  if (StringRef Program = decompressorFor(Bytes); !Program.empty())
    return reject(v1::REASON_COMPRESSED_FILE,
                  {{"file", Name}, {"program", Program}});
  if (Bytes.take_front(1024).contains('\0'))
    return reject(v1::REASON_OTHER_BINARY_FILE, {{"file", Name}});

  std::string Text;
  raw_string_ostream Stream(Text);
  Problem.print(nullptr, Stream, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  // A web page or a terminal leaves these in copied text, where nobody sees
  // them.
  for (auto [Sequence, What] :
       {std::pair{"\xC2\xA0", "a no-break space (U+00A0)"},
        {"\xE2\x80\x8B", "a zero-width space (U+200B)"},
        {"\x1B[", "terminal colour codes"}})
    if (Problem.getLineContents().contains(Sequence))
      Stream << "the line has " << What << ", which LLVM cannot read\n";

  v1::ReasonCode Code = classifyText(Bytes, Problem.getMessage());
  std::string Dumps =
      Code == v1::REASON_LOG_OF_DUMPS ? std::to_string(countDumps(Bytes)) : "";
  return reject(Code, {{"file", Name}, {"count", Dumps}, {"detail", Text}});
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
    return reject(v1::REASON_EMPTY_FILE, {{"file", Name}});
  if (isBitcodeFile(File)) {
    auto Info = expectedToOptional(getBitcodeLTOInfo(File));
    return reject(Info && Info->HasSummary ? v1::REASON_ONLY_SUMMARY
                                           : v1::REASON_EMPTY_BITCODE,
                  {{"file", Name}});
  }
  return reject(v1::REASON_EMPTY_MODULE, {{"file", Name}});
}

} // namespace passblame
