#include "client/base/Terminal.h"

#include "support/text/Excerpt.h"
#include "support/text/Strings.h"

#include <fmt/format.h>
#include <unistd.h>

namespace passblame {

static constexpr const char *EraseLine = "\r\x1b[K";

static bool isTerminal(FILE *Stream) {
  const char *Kind = std::getenv("TERM");
  return Stream && isatty(fileno(Stream)) &&
         (!Kind || std::string_view(Kind) != "dumb");
}

bool usesColor(FILE *Stream) {
  const char *NoColor = std::getenv("NO_COLOR");
  return isTerminal(Stream) && (!NoColor || !*NoColor);
}

StatusLine::~StatusLine() {
  if (IsOnScreen)
    std::fputs(EraseLine, stderr);
}

void StatusLine::show(const std::string &Line, std::optional<double> Fraction) {
  using namespace std::chrono_literals;
  bool Rewrites = isTerminal(stderr);
  std::chrono::milliseconds Interval = 20s;
  if (Rewrites)
    Interval = IsOnScreen ? 100ms : 500ms;
  auto Now = std::chrono::steady_clock::now();
  if (Now - LastShown < Interval)
    return;
  LastShown = Now;
  IsOnScreen = Rewrites;

  std::string Text = firstLine(Line);
  if (Rewrites && Fraction) {
    constexpr int BarWidth = 20;
    std::string Bar(static_cast<size_t>(*Fraction * BarWidth), '#');
    Text = fmt::format("[{:-<{}}] {}", Bar, BarWidth, Text);
  }
  Text = escapeControls(shortened(Text, 78));
  if (usesColor(stderr))
    Text = "\x1b[2m" + Text + "\x1b[0m";
  std::fputs((Rewrites ? EraseLine + Text : Text + "\n").c_str(), stderr);
}

void StatusLine::say(const std::string &Line) {
  // This must not throw if the terminal has been closed.
  std::string Text = (IsOnScreen ? EraseLine : "") + escapeControls(Line);
  std::fputs((Text + "\n").c_str(), stderr);
  IsOnScreen = false;
}

} // namespace passblame
