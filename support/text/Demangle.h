// Demangles names in the parts that have no LLVM.

#ifndef PASSBLAME_SUPPORT_TEXT_DEMANGLE_H
#define PASSBLAME_SUPPORT_TEXT_DEMANGLE_H

#include <cstdlib>
#include <cxxabi.h>
#include <memory>
#include <string>

namespace passblame {

/// Returns \p Symbol itself if it is no mangled name of C++.
inline std::string demangle(const std::string &Symbol) {
  std::unique_ptr<char, void (*)(void *)> Readable(
      abi::__cxa_demangle(Symbol.c_str(), nullptr, nullptr, nullptr),
      std::free);
  return Readable ? Readable.get() : Symbol;
}

} // namespace passblame

#endif
