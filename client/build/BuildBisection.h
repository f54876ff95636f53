#ifndef PASSBLAME_CLIENT_BUILD_BUILDBISECTION_H
#define PASSBLAME_CLIENT_BUILD_BUILDBISECTION_H

#include "client/inputs/Input.h"

namespace passblame {

/// Finds the file, or the files, whose optimisation makes \p Test fail, and
/// then the pass in each. Both commands are for a shell. Returns the finished
/// jobs.
absl::StatusOr<std::vector<v1::Job>> bisectBuild(const std::string &Build,
                                                 const std::string &Test,
                                                 const InputContext &Context);

} // namespace passblame

#endif
