#include "client/render/Style.h"

#include <algorithm>
#include <fmt/format.h>

namespace passblame {

std::string TextStyle::paint(std::string_view Code,
                             std::string_view Text) const {
  std::string Safe = escapeControls(Text);
  if (!UsesColor)
    return Safe;
  return fmt::format("\x1b[{}m{}\x1b[0m", Code, Safe);
}

std::string TextStyle::link(const std::string &Path) const {
  return PagesUrl.empty() ? "" : "Page: " + plain(PagesUrl + Path) + "\n";
}

std::string TextStyle::table(const Table &Rows) const {
  std::vector<size_t> Widths(Rows.front().size());
  for (const auto &Row : Rows)
    for (size_t I = 0; I < Row.size(); ++I)
      Widths[I] = std::max(Widths[I], Row[I].size());

  std::string Text;
  for (const auto &Row : Rows) {
    std::string Line;
    for (size_t I = 0; I < Row.size(); ++I)
      Line += fmt::format("{:{}}", oneLine(Row[I]), Widths[I] + 2);
    Line.erase(Line.find_last_not_of(' ') + 1);
    Text += (&Row == &Rows.front() ? faint(Line) : plain(Line)) + "\n";
  }
  return Text;
}

} // namespace passblame
