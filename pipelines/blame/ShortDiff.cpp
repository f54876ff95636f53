#include "pipelines/blame/ShortDiff.h"

#include "support/text/Excerpt.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <set>
#include <span>

namespace passblame {

using Lines = std::vector<std::string_view>;

static constexpr unsigned MaxLines = 60;
/// The terminal shows at least this many lines of a diff.
static constexpr size_t AlwaysSeen = 20;

/// Returns the opcodes, types, names and constants in \p Text.
static std::set<std::string> wordsOf(std::string_view Text) {
  static const RE2 Word(R"(([%@$!]?[\w.]+))", RE2::Latin1);
  std::set<std::string> Words;
  re2::StringPiece Rest(Text.data(), Text.size());
  for (std::string Each; RE2::FindAndConsume(&Rest, Word, &Each);)
    Words.insert(Each);
  return Words;
}

/// Returns the line of \p Diff that is most like one in \p Message, or 0 if
/// none is. Equality would be too strict, as LLVM's messages print code in
/// their own way, with other numbers and after words such as "- instruction:".
static size_t findQuotedLine(const Lines &Diff, std::string_view Message) {
  std::vector<std::set<std::string>> Quotes;
  for (std::string_view Line : split(Message))
    Quotes.push_back(wordsOf(Line));

  size_t Best = 0;
  double BestScore = 0.4;
  for (size_t Index = 0; Index < Diff.size(); ++Index) {
    if (Diff[Index].starts_with('@'))
      continue;
    std::set<std::string> Own = wordsOf(Diff[Index]);
    for (const std::set<std::string> &Quote : Quotes) {
      size_t Shared = std::ranges::count_if(
          Own, [&](const std::string &Word) { return Quote.contains(Word); });
      if (Shared < 2)
        continue;
      double Score = static_cast<double>(Shared) /
                     static_cast<double>(Own.size() + Quote.size() - Shared);
      // Of equal lines, a changed one is the better.
      if (!Diff[Index].starts_with(' '))
        Score += 0.05;
      if (Score > BestScore) {
        BestScore = Score;
        Best = Index;
      }
    }
  }
  return Best;
}

/// Returns the header of a hunk that starts after the lines \p Before.
static std::string headerAfter(std::span<const std::string_view> Before) {
  static const RE2 Header(R"(@@ -(\d+) \+(\d+) @@)");
  size_t Old = 1, New = 1;
  for (std::string_view Line : Before)
    if (!RE2::FullMatch({Line.data(), Line.size()}, Header, &Old, &New)) {
      Old += !Line.starts_with('+');
      New += !Line.starts_with('-');
    }
  return fmt::format("@@ -{} +{} @@\n", Old, New);
}

/// Returns the start of \p Whole. If the line that \p Message quotes comes
/// late, this starts near that line, and what comes before it follows at the
/// end.
static std::string shortDiff(const std::string &Whole,
                             std::string_view Message) {
  constexpr size_t MaxLead = 8;
  Lines All = split(Whole);
  size_t Quoted = All.size() > MaxLines ? findQuotedLine(All, Message) : 0;
  if (Quoted < AlwaysSeen)
    return firstLines(Whole, MaxLines - (All.size() > MaxLines));
  size_t Start = Quoted;
  while (Quoted - Start < MaxLead && !All[Start - 1].starts_with('@'))
    --Start;
  std::span Before = std::span(All).first(Start);
  std::string Text = headerAfter(Before);
  if (Before.back().starts_with('@'))
    Before = Before.first(Start - 1);
  for (auto Part : {std::span(All).subspan(Start), Before})
    for (std::string_view Line : Part)
      Text.append(Line).append("\n");
  return firstLines(Text, MaxLines - 1);
}

/// Takes what it keeps in \p Whole from \p Room.
static void shorten(std::string &Diff, std::string &Whole,
                    std::string_view Message, size_t &Room) {
  if (std::string Short = shortDiff(Diff, Message); Short != Diff)
    Whole = std::exchange(Diff, Short);
  if (Whole.size() > Room)
    Whole = Whole.substr(0, Whole.rfind('\n', Room) + 1) + "...";
  if (Whole.size() < Diff.size())
    Whole.clear();
  Room -= std::min(Room, Whole.size());
}

void shortenDiffs(v1::Report &Report) {
  // A gRPC client accepts 4 MiB by default.
  size_t Room = size_t{1} << 20;
  for (auto *List : {Report.mutable_findings(), Report.mutable_changes()})
    for (v1::Finding &Each : *List) {
      shorten(*Each.mutable_diff(), *Each.mutable_whole_diff(), Each.message(),
              Room);
      shorten(*Each.mutable_output_diff(), *Each.mutable_whole_output_diff(),
              "", Room);
    }
}

} // namespace passblame
