#include "client/inputs/command/Launch.h"

#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <absl/strings/ascii.h>
#include <algorithm>

namespace passblame {

using Words = std::span<const std::string>;

std::string Launch::shell(const std::string &Script) const {
  if (Environment.empty())
    return Script;
  return "exec env " + shellJoin(Environment) + " /bin/sh -c " +
         shellQuote(Script);
}

static bool isAssignment(const std::string &Word) {
  auto End = std::ranges::find_if_not(
      Word, [](char C) { return absl::ascii_isalnum(C) || C == '_'; });
  return End != Word.begin() && End != Word.end() && *End == '=';
}

/// Takes an option with a value off \p Rest, in any of its three spellings.
static std::optional<std::string>
takeValue(Words &Rest, const std::string &Short, const std::string &Long) {
  std::string Word = Rest[0];
  if ((Word == Short || Word == Long) && Rest.size() > 1) {
    std::string Value = Rest[1];
    Rest = Rest.subspan(2);
    return Value;
  }
  for (const std::string &Prefix : {Short, Long + "="})
    if (Word.starts_with(Prefix) && Word != Prefix) {
      Rest = Rest.subspan(1);
      return Word.substr(Prefix.size());
    }
  return std::nullopt;
}

static absl::Status takeEnvOptions(Words &Rest, Launch &Found) {
  // env takes no option after an assignment, so a second env has to be run too.
  if (!Found.Environment.empty())
    Found.Environment.emplace_back("/usr/bin/env");
  while (!Rest.empty() && Rest[0].starts_with('-')) {
    if (std::optional<std::string> Name = takeValue(Rest, "-u", "--unset")) {
      Found.Environment.push_back("--unset=" + *Name);
    } else if (std::optional<std::string> Folder =
                   takeValue(Rest, "-C", "--chdir")) {
      Found.Folder /= *Folder;
    } else if (isOneOf(Rest[0], "- -i --ignore-environment --")) {
      if (Rest[0] != "--")
        Found.Environment.emplace_back("-i");
      Rest = Rest.subspan(1);
    } else {
      return absl::InvalidArgumentError(
          "of the options of env, only -i, -u and -C are understood, not " +
          Rest[0]);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Launch> readLaunch(Words Command,
                                  const std::filesystem::path &Folder) {
  Launch Found{.Folder = Folder};
  while (Command.size() > 1) {
    std::string Name = std::filesystem::path(Command[0]).filename();
    if (isAssignment(Command[0]))
      Found.Environment.push_back(Command[0]);
    else if (!isOneOf(Name, "env ccache sccache distcc icecc"))
      break;
    Command = Command.subspan(1);
    if (Name == "env")
      RETURN_IF_ERROR(takeEnvOptions(Command, Found));
  }
  if (Command.empty())
    return absl::InvalidArgumentError("no command follows --");
  Found.Words.assign(Command.begin(), Command.end());
  return Found;
}

} // namespace passblame
