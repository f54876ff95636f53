#ifndef PASSBLAME_PIPELINES_BLAME_LINEREADERS_H
#define PASSBLAME_PIPELINES_BLAME_LINEREADERS_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace passblame {

/// Whether it is the purpose of \p Pass to write source lines into the program,
/// or to match a profile by them.
inline bool readsLines(llvm::StringRef Pass) {
  return llvm::is_contained(
      {// In the optimiser.
       "add-discriminators", "asan", "dfsan", "embed-bitcode",
       "insert-gcov-profiling", "memprof-use", "pseudo-probe", "sample-profile",
       // In the code generator.
       "fs-profile-loader", "jmc-instrumenter", "mirfs-discriminators",
       "pseudo-probe-inserter", "x86-discriminate-memops",
       "x86-insert-prefetch"},
      Pass);
}

} // namespace passblame

#endif
