#ifndef PASSBLAME_SUPPORT_TEXT_ENUMNAMES_H
#define PASSBLAME_SUPPORT_TEXT_ENUMNAMES_H

#include <google/protobuf/generated_enum_reflection.h>
#include <map>
#include <string>

namespace passblame {

/// FINDING_KIND_OUT_OF_MEMORY as people and the database spell it:
/// "out-of-memory".
std::string spell(const google::protobuf::EnumDescriptor &Enum, int Value);

template <typename Enum> std::string spell(Enum Value) {
  return spell(*google::protobuf::GetEnumDescriptor<Enum>(), Value);
}

/// Every value of \p Enum but the unspecified one, by its spelling.
template <typename Enum> std::map<std::string, Enum> spellings() {
  std::map<std::string, Enum> All;
  const auto &Descriptor = *google::protobuf::GetEnumDescriptor<Enum>();
  for (int I = 1; I < Descriptor.value_count(); ++I) {
    auto Value = static_cast<Enum>(Descriptor.value(I)->number());
    All[spell(Value)] = Value;
  }
  return All;
}

/// The unspecified value for a spelling that \p Enum lacks.
template <typename Enum> Enum named(const std::string &Spelling) {
  static const auto All = spellings<Enum>();
  auto Found = All.find(Spelling);
  return Found == All.end() ? Enum() : Found->second;
}

} // namespace passblame

#endif
