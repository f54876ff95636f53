// The keys of the result cache, and the IDs of jobs and findings.

#ifndef PASSBLAME_SERVER_KEYS_H
#define PASSBLAME_SERVER_KEYS_H

#include "proto/service.pb.h"
#include "support/Status.h"

namespace passblame {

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
