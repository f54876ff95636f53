#include "client/render/Style.h"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace passblame {

static bool isTerminal(FILE *Stream) {
  const char *Kind = std::getenv("TERM");
  return isatty(fileno(Stream)) && (!Kind || std::string_view(Kind) != "dumb");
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

void StatusLine::show(const std::string &Line) {
  using namespace std::chrono_literals;
  bool Rewrites = isTerminal(stderr);
  auto Now = std::chrono::steady_clock::now();
  if (Now - LastShown < (!Rewrites ? 20s : IsOnScreen ? 100ms : 500ms))
    return;
  LastShown = Now;
  IsOnScreen = Rewrites;
  std::string Text = Style(stderr).faint(
      Line.substr(0, std::min(Line.find('\n'), size_t{78})));
  std::fputs((Rewrites ? "\r\x1b[K" + Text : Text + "\n").c_str(), stderr);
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

std::string count(size_t Number, std::string_view One, std::string_view Many) {
  return fmt::format("{} {}", Number, Number == 1 ? One : Many);
}

} // namespace passblame
