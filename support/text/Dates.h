#ifndef PASSBLAME_SUPPORT_TEXT_DATES_H
#define PASSBLAME_SUPPORT_TEXT_DATES_H

#include "support/Status.h"

#include <google/protobuf/timestamp.pb.h>

namespace passblame {

/// Formats \p Time in the local time zone. \p Format is as for strftime.
std::string formatLocalTime(const google::protobuf::Timestamp &Time,
                            const std::string &Format = "%F %T");

/// Reads a day, a time or an age. A day stands for its end if \p IsEnd.
absl::StatusOr<google::protobuf::Timestamp> readDate(const std::string &Text,
                                                     bool IsEnd);

} // namespace passblame

#endif
