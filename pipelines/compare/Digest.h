#ifndef PASSBLAME_PIPELINES_COMPARE_DIGEST_H
#define PASSBLAME_PIPELINES_COMPARE_DIGEST_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/xxhash.h"

#include <bit>

namespace passblame {

/// Collects words, to hash them all at once. The result depends on nothing but
/// the words, so it means the same in another process.
class Digest {
public:
  template <typename... Numbers> void words(Numbers... Each) {
    (Words.push_back(static_cast<uint64_t>(Each)), ...);
  }
  void pointer(const void *Address) {
    words(std::bit_cast<uintptr_t>(Address));
  }
  void text(llvm::StringRef Text) { words(llvm::xxh3_64bits(Text)); }
  void number(const llvm::APInt &Value) {
    Words.append(Value.getRawData(), Value.getRawData() + Value.getNumWords());
  }
  /// Adds the bytes of an object that is made of whole words.
  template <typename T> void raw(const T &Object) {
    static_assert(sizeof(T) % sizeof(uint64_t) == 0);
    size_t At = Words.size();
    Words.resize_for_overwrite(At + sizeof(T) / sizeof(uint64_t));
    std::memcpy(&Words[At], static_cast<const void *>(&Object), sizeof(T));
  }

  /// Returns the hash, which is never zero, and starts afresh.
  uint64_t take() {
    uint64_t Hash = llvm::xxh3_64bits(llvm::StringRef(
        reinterpret_cast<const char *>(Words.data()), Words.size_in_bytes()));
    Words.clear();
    return Hash | 1;
  }

private:
  llvm::SmallVector<uint64_t, 16> Words;
};

} // namespace passblame

#endif
