// What a request means: its defaults, its limits and its identity.

#ifndef PASSBLAME_SERVER_REQUESTS_H
#define PASSBLAME_SERVER_REQUESTS_H

#include "proto/service.pb.h"
#include "server/Settings.h"
#include "support/Status.h"

namespace passblame {

/// Refuses \p What if its \p Size is past a limit of so many \p Units.
absl::Status checkLimit(std::string_view What, double Size, uint32_t Max,
                        std::string_view Units, std::string_view Option);
absl::Status checkFileSize(uint64_t Bytes, const Limits &Max);

/// Checks \p Request, whose files have their true sizes, and fills in its
/// defaults.
absl::Status normalize(v1::Request &Request, const Settings &Config);
/// For a request that is to run here.
absl::Status checkTimeAndMemory(const v1::Request &Request, const Limits &Max);
void cutTimeAndMemory(v1::Request &Request, const Limits &Max);

absl::Status
checkLabels(const google::protobuf::Map<std::string, std::string> &Labels);

/// Of the content that each plugin of \p Request has now.
absl::StatusOr<std::vector<std::string>>
pluginHashes(const v1::Request &Request);

/// Equal for requests that must get equal answers.
struct ResultKeys {
  std::string ForAnyName;
  std::string ForThisName;
  /// The plugins that went into both.
  std::vector<std::string> PluginHashes;
};
absl::StatusOr<ResultKeys> resultKeys(v1::Request Request,
                                      const v1::Toolchain &Toolchain);

/// The same for each try of a submission that has an idempotency key.
std::string jobId(const v1::SubmitRequest &Submission,
                  const std::string &Submitter);

/// Gives each finding an ID that is the same wherever the request runs.
void nameFindings(v1::Report &Report, const std::string &Key);

} // namespace passblame

#endif
