// Checks a request against the limits, and fills in its defaults.

#ifndef PASSBLAME_SERVER_REQUESTS_H
#define PASSBLAME_SERVER_REQUESTS_H

#include "proto/service.pb.h"
#include "server/Settings.h"
#include "support/Status.h"

namespace passblame {

/// Refuses \p What if \p Size exceeds \p Max. The error names \p Option.
absl::Status checkLimit(std::string_view What, double Size, uint32_t Max,
                        std::string_view Units, std::string_view Option);
absl::Status checkFileSize(uint64_t Bytes, const Limits &Max);

/// Checks \p Request, whose files have their true sizes, and fills in its
/// defaults.
absl::Status normalize(v1::Request &Request, const Settings &Config);
/// These two limits apply only to a request that is to run here.
absl::Status checkTimeAndMemory(const v1::Request &Request, const Limits &Max);
void clampTimeAndMemory(v1::Request &Request, const Limits &Max);

absl::Status
checkLabels(const google::protobuf::Map<std::string, std::string> &Labels);

} // namespace passblame

#endif
