#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_TOOLCHAININFO_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_TOOLCHAININFO_H

#include "proto/report.pb.h"

namespace passblame {

/// Describes this worker and its LLVM. Targets have to be registered.
v1::Toolchain describeToolchain();

} // namespace passblame

#endif
