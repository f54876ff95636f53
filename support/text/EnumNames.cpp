#include "support/text/EnumNames.h"

#include <cctype>
#include <google/protobuf/descriptor.h>

namespace passblame {

std::string spell(const google::protobuf::EnumDescriptor &Enum, int Value) {
  const auto *Known = Enum.FindValueByNumber(Value);
  if (!Known)
    return "unknown";
  // Every enum starts with PREFIX_UNSPECIFIED.
  size_t PrefixSize = Enum.value(0)->name().rfind('_') + 1;
  std::string Name(Known->name().substr(PrefixSize));
  for (char &C : Name)
    C = C == '_' ? '-' : static_cast<char>(std::tolower(C));
  return Name;
}

} // namespace passblame
