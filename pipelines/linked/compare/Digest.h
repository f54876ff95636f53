#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_DIGEST_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_DIGEST_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/xxhash.h"

#include <bit>

namespace passblame {

/// Collects words, to hash them all at once. The result depends on nothing but
/// the words, so it means the same in another process.
class Digest {
public:
  Digest() = default;
  Digest(const Digest &) = delete;
  Digest &operator=(const Digest &) = delete;

  template <typename... Numbers> void words(Numbers... Each) {
    uint64_t *Next = extend(sizeof...(Each));
    ((*Next++ = static_cast<uint64_t>(Each)), ...);
  }
  void pointer(const void *Address) {
    words(std::bit_cast<uintptr_t>(Address));
  }
  void text(llvm::StringRef Text) { words(llvm::xxh3_64bits(Text)); }
  void number(const llvm::APInt &Value) {
    std::copy_n(Value.getRawData(), Value.getNumWords(),
                extend(Value.getNumWords()));
  }
  /// Adds the bytes of an object that is made of whole words.
  template <typename T> void raw(const T &Object) {
    static_assert(sizeof(T) % sizeof(uint64_t) == 0);
    std::memcpy(extend(sizeof(T) / sizeof(uint64_t)),
                static_cast<const void *>(&Object), sizeof(T));
  }

  /// Returns the hash, which is never zero, and starts afresh.
  uint64_t take() {
    uint64_t Hash = llvm::xxh3_64bits(
        llvm::StringRef(reinterpret_cast<const char *>(Words.data()),
                        (End - Words.data()) * sizeof(uint64_t)));
    End = Words.data();
    return Hash | 1;
  }

private:
  uint64_t *extend(size_t Count) {
    if (LLVM_UNLIKELY(End + Count > Limit))
      grow(Count);
    return std::exchange(End, End + Count);
  }
  LLVM_ATTRIBUTE_NOINLINE void grow(size_t Count) {
    size_t Used = End - Words.data();
    Words.resize_for_overwrite(2 * (Used + Count));
    End = Words.data() + Used;
    Limit = Words.end();
  }

  llvm::SmallVector<uint64_t, 16> Words;
  uint64_t *End = Words.data(), *Limit = End;
};

} // namespace passblame

#endif
