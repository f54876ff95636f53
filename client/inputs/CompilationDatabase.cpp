#include "client/inputs/CompilationDatabase.h"

#include "client/base/Files.h"
#include "client/inputs/ClangCommand.h"
#include "support/text/ShellLine.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace passblame {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

static Words wordsOf(const Json &Entry) {
  if (Entry.contains("arguments"))
    return Entry["arguments"].get<Words>();
  return splitWords(Entry.at("command").get<std::string>()).value_or(Words());
}

absl::StatusOr<std::map<std::string, std::vector<BuildCommand>>>
parseCompilationDatabase(const std::string &Path) {
  ASSIGN_OR_RETURN(std::string Text, readText(Path));
  std::map<std::string, std::vector<BuildCommand>> Sources;
  size_t Number = 0;
  try {
    for (const Json &Entry : Json::parse(Text).get<std::vector<Json>>()) {
      ++Number;
      fs::path Folder = fs::absolute(Path).parent_path() /
                        Entry.at("directory").get<std::string>();
      fs::path File = Folder / Entry.at("file").get<std::string>();
      Sources[File.lexically_normal()].push_back({Folder, wordsOf(Entry)});
    }
  } catch (const Json::exception &Error) {
    std::string_view Why = Error.what();
    return absl::FailedPreconditionError(
        fmt::format("{} is not a compilation database:{}{}", Path,
                    Number ? fmt::format(" in entry {},", Number) : "",
                    Why.substr(Why.find(']') + 1)));
  }
  return Sources;
}

bool allowsCompilationDatabase(const InputContext &Context) {
  return Context.choosesByFileName() && Context.Targets.empty();
}

/// A command that cannot be checked does not end the sweep.
static Drafts readCommand(const BuildCommand &Command,
                          const InputContext &Context) {
  auto Unchecked = [&](v1::Verdict Verdict, const std::string &Reason) {
    return std::vector{
        Draft::unchecked(Verdict, Reason, shellJoin(Command.Words))};
  };
  if (Command.Words.empty())
    return Unchecked(v1::VERDICT_INVALID_INPUT,
                     "its command is empty, or has an open quote");
  Drafts Captured =
      captureCompilation({Command.Words, Command.Folder}, Context);
  std::string Reason(Captured.status().message());
  switch (Captured.status().code()) {
  case absl::StatusCode::kOk:
    return Captured;
  case absl::StatusCode::kUnimplemented:
    return Unchecked(v1::VERDICT_SKIPPED, Reason);
  case absl::StatusCode::kFailedPrecondition:
    return Unchecked(v1::VERDICT_INVALID_INPUT, Reason);
  case absl::StatusCode::kAborted:
    return Unchecked(v1::VERDICT_INCONCLUSIVE, Reason);
  default:
    return Captured.status();
  }
}

static bool hasBuildCommands(const UserInput &In, const InputContext &) {
  return !In.BuildCommands.empty();
}

static Drafts readBuildCommands(const UserInput &In,
                                const InputContext &Context) {
  if (!allowsCompilationDatabase(Context))
    return absl::InvalidArgumentError(
        "a compilation database has its own commands, so it cannot go with -p, "
        "--target, --lit or a command after --");
  std::vector<Draft> All;
  for (const BuildCommand &Command : In.BuildCommands) {
    ASSIGN_OR_RETURN(std::vector<Draft> More, readCommand(Command, Context));
    std::ranges::move(More, std::back_inserter(All));
  }
  return All;
}

const InputKind CompilationDatabase{hasBuildCommands, readBuildCommands,
                                    /*HasOwnTarget=*/true};

} // namespace passblame
