#ifndef PASSBLAME_TESTS_FUZZ_FUZZ_H
#define PASSBLAME_TESTS_FUZZ_FUZZ_H

#include <cstdlib>
#include <string_view>

/// Each target defines it.
void fuzz(std::string_view Text);

inline void require(bool Holds) {
  if (!Holds)
    std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  fuzz({Data, Size});
  return 0;
}

#endif
