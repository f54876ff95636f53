#ifndef PASSBLAME_SUPPORT_TEXT_DATES_H
#define PASSBLAME_SUPPORT_TEXT_DATES_H

#include "support/Status.h"

#include <google/protobuf/timestamp.pb.h>

namespace passblame {

/// In local time.
std::string when(const google::protobuf::Timestamp &Time);

/// A day, a time or an age. A day stands for its end if \p IsEnd.
absl::StatusOr<google::protobuf::Timestamp> readDate(const std::string &Text,
                                                     bool IsEnd);

} // namespace passblame

#endif
