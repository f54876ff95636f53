// The boundary between the server and its engines. An engine offers toolchains,
// and runs requests on them, in workers that all speak worker.proto.

#ifndef PASSBLAME_SERVER_DISPATCH_H
#define PASSBLAME_SERVER_DISPATCH_H

#include "proto/worker.pb.h"
#include "server/ServerState.h"

namespace passblame {

/// Takes the next chunk of a file. Returns false if it wants no more.
using ChunkSink = std::function<bool(std::string_view)>;

/// Where a task's bytes come from and go to.
struct TaskStreams {
  /// Passes the module to a sink. It is unset if the module is in the store.
  std::function<void(const ChunkSink &)> ReadModule;
  /// Returns false to cancel the task.
  std::function<bool(const v1::Progress &)> OnProgress;
  std::function<absl::Status(std::string_view)> OnOutput;
};

struct TaskResult {
  v1::Answer Answer;
  /// The toolchain that really ran. It may have been rebuilt since admission.
  v1::Toolchain Toolchain;
};

std::vector<v1::Toolchain> listToolchains(ServerState &State, bool IsQuick);

/// An empty \p Name stands for the default toolchain.
absl::StatusOr<v1::Toolchain> findToolchain(ServerState &State,
                                            const std::string &Name);

/// Runs an admitted request on the engine that has its toolchain. The calling
/// thread is one of the Slots.
absl::StatusOr<TaskResult> dispatch(ServerState &State,
                                    const v1::Request &Request,
                                    const TaskStreams &Streams);

} // namespace passblame

#endif
