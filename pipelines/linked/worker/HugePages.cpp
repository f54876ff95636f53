#include "pipelines/linked/worker/HugePages.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cstring>
#include <link.h>
#include <linux/mman.h>
#include <sys/mman.h>

using namespace llvm;

namespace passblame {

static void moveToHugePages(uintptr_t Begin, uintptr_t End) {
  constexpr size_t HugePageSize = 2 << 20;
  Begin = alignTo(Begin, HugePageSize);
  size_t Size = std::max(alignDown(End, HugePageSize), Begin) - Begin;
  void *Mapping = mmap(nullptr, Size + HugePageSize, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Mapping == MAP_FAILED)
    return;
  auto *Code = std::bit_cast<void *>(Begin);
  auto *Copy = std::bit_cast<void *>(
      alignTo(std::bit_cast<uintptr_t>(Mapping), HugePageSize));
  madvise(Copy, Size, MADV_HUGEPAGE);
  std::memcpy(Copy, Code, Size);
  if (!madvise(Copy, Size, MADV_COLLAPSE) &&
      !mprotect(Copy, Size, PROT_READ | PROT_EXEC))
    mremap(Copy, Size, Size, MREMAP_MAYMOVE | MREMAP_FIXED, Code);
  munmap(Mapping, Size + HugePageSize);
}

void moveLlvmToHugePages() {
  dl_iterate_phdr(
      [](dl_phdr_info *File, size_t, void *) {
        auto InLlvm = std::bit_cast<uintptr_t>(&verifyModule);
        for (const auto &Segment :
             ArrayRef(File->dlpi_phdr, File->dlpi_phnum)) {
          uintptr_t Begin = File->dlpi_addr + Segment.p_vaddr;
          if (Segment.p_type == PT_LOAD && InLlvm - Begin < Segment.p_memsz)
            moveToHugePages(Begin, Begin + Segment.p_memsz);
        }
        return 0;
      },
      nullptr);
}

} // namespace passblame
