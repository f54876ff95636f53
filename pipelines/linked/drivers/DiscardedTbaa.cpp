#include "pipelines/linked/drivers/DiscardedTbaa.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace passblame {

/// Reads the rest of the current block, whose ID is \p Block, and returns
/// whether it attaches !tbaa to an instruction.
static bool attachesTbaa(BitstreamCursor &Stream, BitstreamBlockInfo &Shared,
                         unsigned Block) {
  while (!Stream.AtEndOfStream()) {
    std::optional<BitstreamEntry> Next = expectedToOptional(Stream.advance());
    if (Next && Next->Kind == BitstreamEntry::Record) {
      // An instruction's record is its number, then pairs of kind and node.
      SmallVector<uint64_t> Fields;
      if (!expectedToOptional(Stream.readRecord(Next->ID, Fields)))
        return false;
      if (Block == bitc::METADATA_ATTACHMENT_ID && Fields.size() % 2)
        for (size_t I = 1; I < Fields.size(); I += 2)
          if (Fields[I] == LLVMContext::MD_tbaa)
            return true;
    } else if (!Next || Next->Kind != BitstreamEntry::SubBlock) {
      return false;
    } else if (Next->ID == bitc::BLOCKINFO_BLOCK_ID) {
      if (auto Info = expectedToOptional(Stream.ReadBlockInfoBlock());
          Info && *Info)
        Shared = std::move(**Info);
    } else if (!is_contained<unsigned>({bitc::MODULE_BLOCK_ID,
                                        bitc::FUNCTION_BLOCK_ID,
                                        bitc::METADATA_ATTACHMENT_ID},
                                       Next->ID)) {
      consumeError(Stream.SkipBlock());
    } else if (!errorToBool(Stream.EnterSubBlock(Next->ID)) &&
               attachesTbaa(Stream, Shared, Next->ID)) {
      return true;
    }
  }
  return false;
}

bool hasDiscardedTbaa(MemoryBufferRef File, const Module &M) {
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (I.getMetadata(LLVMContext::MD_tbaa))
        return false;
  std::optional<std::vector<BitcodeModule>> Modules =
      expectedToOptional(getBitcodeModuleList(File));
  if (!Modules || Modules->empty())
    return false;
  BitstreamCursor Stream(Modules->front().getBuffer());
  BitstreamBlockInfo Shared;
  Stream.setBlockInfo(&Shared);
  return attachesTbaa(Stream, Shared, bitc::BLOCKINFO_BLOCK_ID);
}

} // namespace passblame
