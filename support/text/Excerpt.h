#ifndef PASSBLAME_SUPPORT_TEXT_EXCERPT_H
#define PASSBLAME_SUPPORT_TEXT_EXCERPT_H

#include <string>
#include <string_view>

namespace passblame {

/// The start of \p Text, fit for a report: at most \p MaxLines lines, none of
/// them endless. Dots stand for what is cut. Valid UTF-8 stays valid.
std::string firstLines(std::string_view Text, unsigned MaxLines = 12);

inline std::string firstLine(std::string_view Text) {
  return std::string(Text.substr(0, Text.find('\n')));
}

} // namespace passblame

#endif
