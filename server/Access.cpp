#include "server/Access.h"

#include "support/Sha256.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace passblame {

static constexpr std::array<std::string_view, 3> Roles{"read", "submit",
                                                       "admin"};

absl::Status Access::add(std::string_view Lines, const std::string &Source) {
  constexpr size_t MinToken = 16;
  size_t Number = 0, Before = ByHash.size();
  for (absl::string_view Line : absl::StrSplit(
           absl::StripPrefix({Lines.data(), Lines.size()}, "\xEF\xBB\xBF"),
           '\n')) {
    ++Number;
    std::vector<std::string> Words =
        absl::StrSplit(Line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    if (Words.empty() || Words[0].starts_with('#'))
      continue;
    auto Wrong = [&](std::string_view Rule) {
      return absl::InvalidArgumentError(
          fmt::format("{}, line {}: {}", Source, Number, Rule));
    };
    const auto *Named = std::ranges::find(Roles, Words[0]);
    if (Words.size() != 3 || Named == Roles.end())
      return Wrong("write read, submit or admin, then a name, then the token");
    // Names are logged, so refuse a line that may have name and token swapped.
    if (Words[1].size() >= Words[2].size() || Words[2].size() < MinToken ||
        !std::ranges::all_of(Words[1] + Words[2], absl::ascii_isgraph))
      return Wrong(fmt::format(
          "the token comes last, is longer than the name, and has at least {} "
          "characters; both are ASCII",
          MinToken));
    Caller Holder{Words[1], static_cast<Role>(Named - Roles.begin())};
    if (!ByHash.try_emplace(Sha256().add(Words[2]).hex(), Holder).second)
      return Wrong("this token is listed twice");
  }
  // An empty file must not open the daemon to all.
  return ByHash.size() > Before
             ? absl::OkStatus()
             : absl::InvalidArgumentError(Source + " holds no token");
}

absl::StatusOr<Caller> Access::admit(std::string_view Authorization,
                                     Role Needed) const {
  constexpr std::string_view Scheme = "bearer ";
  if (isOpen())
    return Caller();
  if (absl::AsciiStrToLower(
          std::string(Authorization.substr(0, Scheme.size()))) != Scheme)
    return absl::UnauthenticatedError(
        "the daemon needs a token; set PASSBLAME_TOKEN, or use --token-file");
  auto Found =
      ByHash.find(Sha256().add(Authorization.substr(Scheme.size())).hex());
  if (Found == ByHash.end())
    return absl::UnauthenticatedError("the daemon does not know this token");
  const Caller &Holder = Found->second;
  if (Holder.Rights < Needed)
    return absl::PermissionDeniedError(
        fmt::format("this needs the {} role, and the token of {} has {}",
                    Roles[static_cast<int>(Needed)], Holder.Name,
                    Roles[static_cast<int>(Holder.Rights)]));
  return Holder;
}

} // namespace passblame
