// What a request means: its defaults, its limits and its identity.

#ifndef PASSBLAME_SERVER_REQUESTS_H
#define PASSBLAME_SERVER_REQUESTS_H

#include "proto/Status.h"
#include "proto/report.pb.h"
#include "server/Settings.h"

namespace passblame {

inline constexpr uint64_t MaxFileSize = uint64_t{512} << 20;

/// Checks \p Request, whose files have their true sizes, and fills in its
/// defaults.
absl::Status normalize(v1::Request &Request, const Settings &Config);

absl::Status
checkLabels(const google::protobuf::Map<std::string, std::string> &Labels);

/// Equal for requests that must get equal answers.
struct ResultKeys {
  std::string ForAnyName;
  std::string ForThisName;
};
absl::StatusOr<ResultKeys> resultKeys(v1::Request Request,
                                      const v1::Toolchain &Toolchain);

/// Gives each finding an ID that is the same wherever the request runs.
void nameFindings(v1::Report &Report, const std::string &Key);

} // namespace passblame

#endif
