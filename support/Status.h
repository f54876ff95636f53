// Early returns for absl::Status and absl::StatusOr, and a kind of status.

#ifndef PASSBLAME_SUPPORT_STATUS_H
#define PASSBLAME_SUPPORT_STATUS_H

#include <absl/status/statusor.h>
#include <absl/strings/match.h>

namespace passblame {

/// Something is used up for now, and no fault of the request.
inline absl::Status busyError(const std::string &Cause) {
  return absl::ResourceExhaustedError(Cause + "; try again later");
}

inline bool isBusy(const absl::Status &Status) {
  return absl::IsResourceExhausted(Status) &&
         absl::EndsWith(Status.message(), busyError("").message());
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
