#include "client/inputs/command/ResponseFiles.h"

#include "client/base/Files.h"
#include "client/inputs/command/Launch.h"

#include <iomanip>
#include <sstream>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Unlike in a shell, a backslash escapes within either kind of quotes, and the
/// end of the file closes a quote.
static Words splitAsLlvm(std::string_view Text) {
  Words All;
  bool IsInWord = false;
  char Quote = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (!Quote && (C == ' ' || C == '\t' || C == '\r' || C == '\n')) {
      IsInWord = false;
      continue;
    }
    if (!IsInWord)
      All.emplace_back();
    IsInWord = true;
    if (C == '\\' && At + 1 < Text.size())
      All.back() += Text[++At];
    else if (Quote && C == Quote)
      Quote = 0;
    else if (!Quote && (C == '\'' || C == '"'))
      Quote = C;
    else
      All.back() += C;
  }
  return All;
}

static absl::Status expand(std::span<const std::string> Command,
                           const fs::path &Folder, Pipes How, int Depth,
                           Words &All) {
  constexpr int MaxDepth = 16;
  for (const std::string &Typed : Command) {
    std::string Word = withoutCarriageReturn(Typed);
    std::error_code Ignored;
    if (!Word.starts_with('@') ||
        !fs::exists(Folder / Word.substr(1), Ignored) ||
        (How == Pipes::Leave &&
         fs::is_other(Folder / Word.substr(1), Ignored))) {
      All.push_back(Word);
      continue;
    }
    if (Depth == MaxDepth)
      return absl::FailedPreconditionError(Word.substr(1) +
                                           ": it includes itself");
    ASSIGN_OR_RETURN(std::string Text, readText(Folder / Word.substr(1)));
    RETURN_IF_ERROR(expand(splitAsLlvm(Text), Folder, How, Depth + 1, All));
  }
  return absl::OkStatus();
}

absl::StatusOr<Words> expandResponseFiles(std::span<const std::string> Command,
                                          const fs::path &Folder, Pipes How) {
  Words All;
  RETURN_IF_ERROR(expand(Command, Folder, How, 0, All));
  return All;
}

std::string responseFileOf(std::span<const std::string> Words) {
  std::ostringstream Text;
  for (const std::string &Word : Words)
    Text << std::quoted(Word) << '\n';
  return Text.str();
}

} // namespace passblame
