// What a request means: its defaults, its limits and its identity.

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

/// Hashes the content that each plugin of \p Request has now.
absl::StatusOr<std::vector<std::string>>
pluginHashes(const v1::Request &Request);

/// The keys of the result cache. They are equal for requests that must get
/// equal answers. A result that mentions the module's name is stored
/// ForThisName.
struct ResultKeys {
  std::string ForAnyName;
  std::string ForThisName;
  /// The plugins that went into both.
  std::vector<std::string> PluginHashes;
};
absl::StatusOr<ResultKeys> resultKeys(v1::Request Request,
                                      const v1::Toolchain &Toolchain);

/// Returns the same ID for each try of a submission that has an idempotency
/// key.
std::string jobId(const v1::SubmitRequest &Submission,
                  const std::string &Submitter);

/// Gives each finding an ID that is the same wherever the request runs.
void setFindingIds(v1::Report &Report, const std::string &Key);

} // namespace passblame

#endif
