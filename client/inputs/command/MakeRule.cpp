#include "client/inputs/command/MakeRule.h"

#include "client/base/Files.h"
#include "support/text/Views.h"

#include <absl/strings/str_replace.h>

namespace passblame {

std::vector<std::filesystem::path>
readRule(const std::string &Rule, const std::filesystem::path &Folder) {
  std::string Text =
      absl::StrReplaceAll(readContent(Rule).value_or(""), {{"\\\n", " "}});
  // With -MP, a rule for each header follows.
  std::string Needed(before(after(Text, ": "), "\n"));
  std::string Lines = absl::StrReplaceAll(
      Needed, {{"\\ ", " "}, {"\\#", "#"}, {"$$", "$"}, {" ", "\n"}});
  std::vector<std::filesystem::path> Files;
  for (std::string_view File : split(Lines))
    Files.push_back(Folder / File);
  return Files;
}

} // namespace passblame
