#include "support/text/Excerpt.h"

#include <algorithm>

namespace passblame {

static std::string narrowed(std::string_view Line) {
  size_t Width = 400;
  if (Line.size() <= Width)
    return std::string(Line);
  // Cut between characters, not inside one.
  while (Width > 0 && (Line[Width] & 0xC0) == 0x80)
    --Width;
  return std::string(Line.substr(0, Width)) + "...";
}

std::string firstLines(std::string_view Text, unsigned MaxLines) {
  Text = Text.substr(0, Text.find_last_not_of(" \t\n\v\f\r") + 1);
  Text.remove_prefix(std::min(Text.find_first_not_of('\n'), Text.size()));
  std::string Kept;
  for (unsigned Lines = 0; Lines < MaxLines; ++Lines) {
    size_t End = Text.find('\n');
    Kept += narrowed(Text.substr(0, End));
    if (End == std::string_view::npos)
      return Kept;
    Kept += '\n';
    Text.remove_prefix(End + 1);
  }
  return Kept + "...";
}

} // namespace passblame
