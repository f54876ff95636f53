#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_VERSIONS_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_VERSIONS_H

#include "client/searches/repro/CaseRunner.h"

namespace passblame {

/// Tries \p Found, which shows \p Finding, on each of \p Llvms. By default
/// those are the service's toolchains, if it has several. Returns a line such
/// as "new in 22 (19.1.7: absent, 22.1.8: found)", or nothing if none was
/// tried.
absl::StatusOr<std::string> describeVersions(CaseRunner &Runner,
                                             const ReproCase &Found,
                                             const v1::Finding &Finding,
                                             std::vector<std::string> Llvms);

} // namespace passblame

#endif
