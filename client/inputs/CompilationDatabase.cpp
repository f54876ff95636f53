#include "client/inputs/CompilationDatabase.h"

#include "client/base/Files.h"
#include "support/text/ShellLine.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <map>
#include <nlohmann/json.hpp>

namespace passblame {

namespace fs = std::filesystem;

absl::StatusOr<std::vector<CorpusInput>>
readCompileCommands(const std::string &Path) {
  ASSIGN_OR_RETURN(std::string Text, readText(Path));
  std::map<std::string, CorpusInput> Sources;
  size_t Number = 0;
  try {
    for (const auto &Entry :
         nlohmann::json::parse(Text).get<std::vector<nlohmann::json>>()) {
      ++Number;
      fs::path Folder = fs::absolute(Path).parent_path() /
                        Entry.at("directory").get<std::string>();
      std::string File =
          (Folder / Entry.at("file").get<std::string>()).lexically_normal();
      Sources[File].Path = File;
      Sources[File].Commands.push_back(
          {Folder, Entry.contains("arguments")
                       ? Entry["arguments"].get<std::vector<std::string>>()
                       : splitWords(Entry.at("command").get<std::string>())
                             .value_or(std::vector<std::string>())});
    }
  } catch (const nlohmann::json::exception &Wrong) {
    std::string_view Why = Wrong.what();
    return absl::FailedPreconditionError(
        fmt::format("{} is not a compilation database:{}{}", Path,
                    Number ? fmt::format(" in entry {},", Number) : "",
                    Why.substr(Why.find(']') + 1)));
  }

  std::vector<CorpusInput> All;
  for (auto &[File, Input] : Sources) {
    // They are sorted, so what the ends have in common, all have.
    const std::string &First = Sources.begin()->first;
    auto Shared = std::ranges::mismatch(First, Sources.rbegin()->first).in1;
    Input.NameStart = First.rfind('/', Shared - First.begin()) + 1;
    Input.NameStart = std::min(Input.NameStart, File.rfind('/') + 1);
    All.push_back(std::move(Input));
  }
  return All;
}

} // namespace passblame
