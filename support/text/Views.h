// Small steps for reading text without copying it.

#ifndef PASSBLAME_SUPPORT_TEXT_VIEWS_H
#define PASSBLAME_SUPPORT_TEXT_VIEWS_H

#include <algorithm>
#include <string_view>
#include <vector>

namespace passblame {

inline bool contains(std::string_view Text, std::string_view Part) {
  return Text.find(Part) != std::string_view::npos;
}

/// Removes \p Prefix from \p Text, if that starts with it.
inline bool consume(std::string_view &Text, std::string_view Prefix) {
  if (!Text.starts_with(Prefix))
    return false;
  Text.remove_prefix(Prefix.size());
  return true;
}

/// All of \p Text if it lacks \p Mark.
inline std::string_view before(std::string_view Text, std::string_view Mark) {
  return Text.substr(0, Text.find(Mark));
}

/// Empty if \p Text lacks \p Mark.
inline std::string_view after(std::string_view Text, std::string_view Mark) {
  size_t At = Text.find(Mark);
  return At == std::string_view::npos ? "" : Text.substr(At + Mark.size());
}

inline std::string_view trimmed(std::string_view Text,
                                std::string_view Space = " \t\r\n") {
  Text.remove_prefix(std::min(Text.find_first_not_of(Space), Text.size()));
  return Text.substr(0, Text.find_last_not_of(Space) + 1);
}

/// Leaves out the empty parts.
inline std::vector<std::string_view> split(std::string_view Text,
                                           std::string_view Mark = "\n") {
  std::vector<std::string_view> Parts;
  for (; !Text.empty(); Text = after(Text, Mark))
    if (std::string_view Part = before(Text, Mark); !Part.empty())
      Parts.push_back(Part);
  return Parts;
}

inline bool startsWithAny(std::string_view Text,
                          std::initializer_list<std::string_view> Prefixes) {
  return std::ranges::any_of(
      Prefixes, [&](std::string_view Each) { return Text.starts_with(Each); });
}

inline bool isAnyOf(std::string_view Text,
                    std::initializer_list<std::string_view> Choices) {
  return std::ranges::find(Choices, Text) != Choices.end();
}

} // namespace passblame

#endif
