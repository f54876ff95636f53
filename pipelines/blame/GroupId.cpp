// Apart from Symptom.cpp, so that a worker need not load OpenSSL.

#include "pipelines/blame/Symptom.h"
#include "support/Sha256.h"
#include "support/text/EnumNames.h"

#include <absl/strings/ascii.h>

namespace passblame {

std::string groupId(const Symptom &Seen) {
  constexpr size_t Digits = 12;
  // Versions of LLVM differ in the case and the hyphens of a name.
  std::string Pass =
      absl::AsciiStrToLower(Seen.Pass.empty() ? Seen.PassLabel : Seen.Pass);
  std::erase_if(Pass, [](char C) { return !absl::ascii_isalnum(C); });

  std::string Key = spell(Seen.Kind) + "\n" + Pass + "\n" + Seen.Summary;
  return Sha256().add(Key).hex().substr(0, Digits);
}

} // namespace passblame
