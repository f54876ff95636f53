#include "client/base/Files.h"

#include "client/base/Output.h"

#include <absl/strings/cord.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <array>
#include <cstring>
#include <fmt/format.h>
#include <google/protobuf/stubs/common.h>
#include <memory>

namespace passblame {

using File = std::unique_ptr<FILE, int (*)(FILE *)>;

static File open(const std::string &Path, const char *Mode, FILE *Standard) {
  if (Path == "-")
    return {Standard, std::fflush};
  return {std::fopen(Path.c_str(), Mode), std::fclose};
}

static constexpr const char *CausePayload = "passblame/cause";

absl::Status cannotRead(const std::string &Path, const std::string &Cause) {
  absl::Status Error =
      absl::FailedPreconditionError("cannot read " + Path + ": " + Cause);
  Error.SetPayload(CausePayload, absl::Cord(Cause));
  return Error;
}

std::string withoutPath(const absl::Status &Error) {
  if (auto Cause = Error.GetPayload(CausePayload))
    return "it cannot be read: " + std::string(*Cause);
  return std::string(Error.message());
}

absl::StatusOr<std::string> readContent(const std::string &Path) {
  RETURN_IF_ERROR(checkInput(Path));
  File In = open(Path, "rbe", stdin);
  if (!In)
    return cannotRead(Path, std::strerror(errno));
  std::string Content;
  std::array<char, size_t{64} * 1024> Buffer;
  while (size_t Size = std::fread(Buffer.data(), 1, Buffer.size(), In.get()))
    Content.append(Buffer.data(), Size);
  if (std::ferror(In.get()))
    return cannotRead(Path, std::strerror(errno));
  return Content;
}

bool isUtf16(std::string_view Content) {
  return Content.starts_with("\xFF\xFE") || Content.starts_with("\xFE\xFF");
}

absl::StatusOr<std::string> readText(const std::string &Path) {
  ASSIGN_OR_RETURN(std::string Text, readContent(Path));
  if (isUtf16(Text))
    return absl::FailedPreconditionError(Path +
                                         " is UTF-16 text; save it as UTF-8");
  return std::string(absl::StripPrefix(Text, "\xEF\xBB\xBF"));
}

absl::StatusOr<std::vector<std::string>> readList(const std::string &Path) {
  absl::StatusOr<std::string> Text = readText(Path);
  if (!Text.ok())
    return absl::InvalidArgumentError(Text.status().message());
  std::vector<std::string> Lines;
  for (absl::string_view Line :
       absl::StrSplit(*Text, absl::ByAnyChar({"\r\n\0", 3}))) {
    Line = absl::StripAsciiWhitespace(Line);
    if (!Line.empty() && Line[0] != '#')
      Lines.emplace_back(Line);
  }
  return Lines;
}

absl::Status writeContent(const std::string &Path, std::string_view Content) {
  File Out = open(Path, "wbe", stdout);
  if (!Out ||
      std::fwrite(Content.data(), 1, Content.size(), Out.get()) !=
          Content.size() ||
      std::fflush(Out.get()))
    return absl::DataLossError(
        fmt::format("cannot write {}: {}", Path, std::strerror(errno)));
  return absl::OkStatus();
}

} // namespace passblame
