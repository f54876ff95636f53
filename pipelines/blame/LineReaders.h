#ifndef PASSBLAME_PIPELINES_BLAME_LINEREADERS_H
#define PASSBLAME_PIPELINES_BLAME_LINEREADERS_H

#include <algorithm>
#include <string_view>

namespace passblame {

/// Whether it is the purpose of \p Pass to write source lines into the program,
/// or to match a profile by them.
inline bool readsLines(std::string_view Pass) {
  static constexpr std::string_view Readers[] = {
      // In the optimiser.
      "add-discriminators", "asan", "dfsan", "embed-bitcode",
      "insert-gcov-profiling", "memprof-use", "msan", "pseudo-probe",
      "sample-profile",
      // In the code generator.
      "fs-profile-loader", "jmc-instrumenter", "mirfs-discriminators",
      "pseudo-probe-inserter", "x86-discriminate-memops",
      "x86-insert-prefetch"};
  return std::ranges::find(Readers, Pass) != std::end(Readers);
}

} // namespace passblame

#endif
