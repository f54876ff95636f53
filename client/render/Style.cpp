#include "client/render/Style.h"

#include <absl/strings/str_replace.h>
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

Style::Style(FILE *Stream, std::string Location)
    : Location(std::move(Location)) {
  const char *Refusal = std::getenv("NO_COLOR");
  IsColoured = isTerminal(Stream) && (!Refusal || !*Refusal);
}

std::string Style::paint(std::string_view Code, std::string_view Text) const {
  std::string Safe;
  for (unsigned char C : Text)
    if (std::iscntrl(C) && C != '\n' && C != '\t')
      Safe += fmt::format("\\{:02X}", C);
    else
      Safe += static_cast<char>(C);
  if (!IsColoured || Code.empty())
    return Safe;
  return fmt::format("\x1b[{}m{}\x1b[0m", Code, Safe);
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
      Line +=
          fmt::format("{:{}}", absl::StrReplaceAll(Row[I], {{"\n", "\\0A"}}),
                      Widths[I] + 2);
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

std::string shellQuote(const std::string &Word) {
  auto IsPlain = [](unsigned char C) {
    return std::isalnum(C) ||
           std::string_view("_-+=/.,:@%").find(static_cast<char>(C)) !=
               std::string::npos;
  };
  if (!Word.empty() && std::ranges::all_of(Word, IsPlain))
    return Word;
  // The name of an option reads better outside the quotes.
  size_t Bare = Word.starts_with('-') ? Word.find('=') + 1 : 0;
  if (!std::ranges::all_of(Word.substr(0, Bare), IsPlain))
    Bare = 0;
  return Word.substr(0, Bare) + "'" +
         absl::StrReplaceAll(Word.substr(Bare), {{"'", R"('\'')"}}) + "'";
}

std::string shellJoin(const std::vector<std::string> &Words) {
  std::string Line;
  for (const std::string &Word : Words)
    Line += (Line.empty() ? "" : " ") + shellQuote(Word);
  return Line;
}

std::string join(std::vector<std::string> Parts, std::string_view Glue) {
  std::erase(Parts, "");
  return fmt::format("{}", fmt::join(Parts, Glue));
}

std::string shortened(std::string Text, size_t Max) {
  if (Text.size() <= Max)
    return Text;
  // Cut between characters, not inside one.
  size_t End = Max - 3;
  while (End > 0 && (Text[End] & 0xC0) == 0x80)
    --End;
  return Text.replace(End, std::string::npos, "...");
}

std::string count(size_t Number, std::string_view One, std::string_view Many) {
  return fmt::format("{} {}", Number, Number == 1 ? One : Many);
}

} // namespace passblame
