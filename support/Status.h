// Early returns for absl::Status and absl::StatusOr, and their payloads.

#ifndef PASSBLAME_SUPPORT_STATUS_H
#define PASSBLAME_SUPPORT_STATUS_H

#include <absl/status/statusor.h>
#include <absl/strings/cord.h>

namespace passblame {

/// The name of the payload that holds the v1::Reason of a report's error.
inline constexpr const char *ReasonKey = "passblame-reason";

/// Marks a busy status: as the name of its payload, and in gRPC's trailers.
inline constexpr const char *BusyKey = "passblame-busy";

inline absl::Status markBusy(absl::Status Status) {
  Status.SetPayload(BusyKey, absl::Cord());
  return Status;
}

/// A resource is used up for now, so the same request may succeed later.
inline absl::Status busyError(const std::string &Cause) {
  return markBusy(absl::ResourceExhaustedError(Cause + "; try again later"));
}

inline bool isBusy(const absl::Status &Status) {
  return Status.GetPayload(BusyKey).has_value();
}

} // namespace passblame

#define RETURN_IF_ERROR(Expression)                                            \
  do {                                                                         \
    if (absl::Status StatusOfIt = (Expression); !StatusOfIt.ok())              \
      return StatusOfIt;                                                       \
  } while (false)

#define PASSBLAME_PASTE_(A, B) A##B
#define PASSBLAME_RESULT_(Line) PASSBLAME_PASTE_(Result_, Line)

/// \p Target may be a declaration, so it cannot be in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASSIGN_OR_RETURN(Target, Expression)                                   \
  auto PASSBLAME_RESULT_(__LINE__) = (Expression);                             \
  RETURN_IF_ERROR(PASSBLAME_RESULT_(__LINE__).status());                       \
  Target = *std::move(PASSBLAME_RESULT_(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif
