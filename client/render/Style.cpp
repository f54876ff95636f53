#include "client/render/Style.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>
#include <utility>

namespace passblame {

static bool isTerminal(FILE *Stream) {
  const char *Kind = std::getenv("TERM");
  return Stream && isatty(fileno(Stream)) &&
         (!Kind || std::string_view(Kind) != "dumb");
}

Style::Style(FILE *Stream, std::string Location, std::string Pages,
             std::string Plugins)
    : Location(std::move(Location)), Pages(std::move(Pages)),
      Plugins(std::move(Plugins)) {
  const char *Refusal = std::getenv("NO_COLOR");
  IsColoured = isTerminal(Stream) && (!Refusal || !*Refusal);
}

std::string Style::paint(std::string_view Code, std::string_view Text) const {
  std::string Safe = visible(Text);
  if (!IsColoured || Code.empty())
    return Safe;
  return fmt::format("\x1b[{}m{}\x1b[0m", Code, Safe);
}

std::string Style::link(const std::string &Path) const {
  return Pages.empty() ? "" : "Page: " + plain(Pages + Path) + "\n";
}

std::string Style::table(const Table &Rows) const {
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

StatusLine::~StatusLine() {
  if (IsOnScreen)
    std::fputs("\r\x1b[K", stderr);
}

void StatusLine::show(const std::string &Line, std::optional<double> Fraction) {
  using namespace std::chrono_literals;
  bool Rewrites = isTerminal(stderr);
  auto Now = std::chrono::steady_clock::now();
  if (Now - LastShown < (!Rewrites ? 20s : IsOnScreen ? 100ms : 500ms))
    return;
  LastShown = Now;
  IsOnScreen = Rewrites;
  constexpr int BarWidth = 20;
  std::string Text = Line.substr(0, Line.find('\n'));
  if (Rewrites && Fraction)
    Text =
        fmt::format("[{:-<{}}] {}",
                    std::string(static_cast<size_t>(*Fraction * BarWidth), '#'),
                    BarWidth, Text);
  Text = Style(stderr).faint(shortened(Text, 78));
  std::fputs((Rewrites ? "\r\x1b[K" + Text : Text + "\n").c_str(), stderr);
}

void StatusLine::say(const std::string &Line) {
  fmt::print(stderr, "{}{}\n",
             std::exchange(IsOnScreen, false) ? "\r\x1b[K" : "",
             Style(stderr).plain(Line));
}

} // namespace passblame
