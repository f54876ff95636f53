#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_STDERR_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_STDERR_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>

namespace passblame {

class Socket;

/// Returns everything that has been written to the in-memory \p File.
std::string readWrittenBytes(const Socket &File);

/// Runs \p Body and returns what it wrote to standard error.
std::string captureStderr(llvm::function_ref<void()> Body);

} // namespace passblame

#endif
