#include "server/Dispatch.h"

#include "server/Requests.h"
#include "server/WorkerTask.h"

#include <cmath>

namespace passblame {

std::vector<v1::Toolchain> listToolchains(ServerState &State, bool IsQuick) {
  return State.Pool.list(IsQuick);
}

absl::StatusOr<v1::Toolchain> findToolchain(ServerState &State,
                                            const std::string &Name) {
  return State.Pool.describe(Name);
}

absl::StatusOr<TaskResult> dispatch(ServerState &State,
                                    const v1::Request &Request,
                                    const TaskStreams &Streams) {
  TaskStreams Limited = Streams;
  uint64_t OutputSize = 0;
  Limited.OnOutput = [&](std::string_view Bytes) {
    OutputSize += Bytes.size();
    RETURN_IF_ERROR(checkLimit("the output", std::ldexp(OutputSize, -20),
                               State.Config.Max.OutputMib, "MiB",
                               "--max-output-mib"));
    return Streams.OnOutput(Bytes);
  };

  ASSIGN_OR_RETURN(TaskResult Done, runOnWorker(State, Request, Limited));

  v1::Report &Report = *Done.Answer.mutable_report();
  Report.set_llvm(Request.llvm());
  Report.set_llvm_version(Done.Toolchain.version());
  Report.set_engine(Done.Toolchain.engine());
  if (!Request.has_inquiry())
    *Report.mutable_checks() = Request.checks();
  return Done;
}

} // namespace passblame
