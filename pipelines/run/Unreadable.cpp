#include "pipelines/run/Unreadable.h"

#include "pipelines/run/Rejection.h"
#include "proto/Wording.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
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
      Major > LLVM_VERSION_MAJOR)
    return invalidInput(formatv("{0} was written by LLVM {1}, which LLVM {2} "
                                "cannot read; use --llvm {1}",
                                File.getBufferIdentifier(), Major,
                                LLVM_VERSION_MAJOR));
  return invalidInput(File.getBufferIdentifier() +
                      " is truncated or damaged bitcode: " + Problem);
}

Error explainParseError(MemoryBufferRef File, const SMDiagnostic &Problem) {
  StringRef Name = File.getBufferIdentifier(), Bytes = File.getBuffer();
  if (isBitcodeFile(File))
    return explainBitcodeError(File, Problem.getMessage());
  if (hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()}))
    return invalidInput(Name + " is UTF-16 text; save it as UTF-8");
  if (Bytes.take_front(1024).contains('\0'))
    return invalidInput(Name + " is not LLVM IR but some other binary file, "
                               "such as an object or an archive; compile with "
                               "-emit-llvm");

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
  return invalidInput(Text);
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
