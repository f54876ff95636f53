// What passblame has to know, outside its engines, about the differences
// between LLVM's releases.

#ifndef PASSBLAME_SUPPORT_LLVMVERSIONS_H
#define PASSBLAME_SUPPORT_LLVMVERSIONS_H

#include <cstdlib>
#include <cstring>
#include <string>

namespace passblame {

/// The value of each change is the first major version that has it.
enum class LlvmChange {
  RiscvDescribesCallSites = 20,
  /// -vector-library=LIBMVEC-X86 became LIBMVEC.
  LibmvecIsForAnyTarget = 21,
  SanitizersLowerAllowCheck = 22,
  ObjcArcApelimIsRemoved = 22,
  LlcPreservesUseListOrder = 22,
  OptBisectTakesRanges = 22,
};

/// \p Version is a string such as "22.1.8".
inline bool hasChange(const std::string &Version, LlvmChange Change) {
  return std::strtol(Version.c_str(), nullptr, 10) >= static_cast<long>(Change);
}

inline bool isNewer(const std::string &Version, const std::string &Other) {
  return strverscmp(Version.c_str(), Other.c_str()) > 0;
}

} // namespace passblame

#endif
