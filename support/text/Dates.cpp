#include "support/text/Dates.h"

#include <absl/strings/numbers.h>
#include <absl/time/clock.h>
#include <algorithm>
#include <google/protobuf/util/time_util.h>
#include <optional>

namespace passblame {

std::string formatLocalTime(const google::protobuf::Timestamp &Time,
                            const std::string &Format) {
  return absl::FormatTime(Format, absl::FromUnixSeconds(Time.seconds()),
                          absl::LocalTimeZone());
}

static std::optional<absl::Time> parseTime(const std::string &Text,
                                           bool IsEnd) {
  absl::TimeZone Here = absl::LocalTimeZone();
  absl::Time Time;
  if (absl::CivilDay Day; Text.size() == 10 && absl::ParseCivilTime(Text, &Day))
    return absl::FromCivil(IsEnd ? Day + 1 : Day, Here);
  for (const char *Form : {absl::RFC3339_full, "%Y-%m-%d%ET%H:%M:%S",
                           "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M"})
    if (absl::ParseTime(Form, Text, Here, &Time, nullptr))
      return Time;
  if (uint32_t Count = 0;
      (Text.ends_with('d') || Text.ends_with('h')) &&
      absl::SimpleAtoi(Text.substr(0, Text.size() - 1), &Count))
    return absl::Now() - absl::Hours(Text.ends_with('d') ? 24 : 1) * Count;
  return std::nullopt;
}

absl::StatusOr<google::protobuf::Timestamp> readDate(const std::string &Text,
                                                     bool IsEnd) {
  std::optional<absl::Time> Parsed = parseTime(Text, IsEnd);
  if (!Parsed)
    return absl::InvalidArgumentError(
        "takes 2026-01-31, 2026-01-31 18:00, or an age such as 7d or 12h");
  // A Timestamp cannot hold the infinite times that absl has.
  int64_t Microseconds =
      std::clamp<int64_t>(absl::ToUnixMicros(*Parsed), 0, int64_t{1} << 57);
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(
      Microseconds);
}

} // namespace passblame
