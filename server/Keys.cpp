#include "server/Keys.h"

#include "support/DatabaseFiles.h"
#include "support/Findings.h"
#include "support/Sha256.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>

namespace passblame {

absl::StatusOr<std::vector<std::string>>
pluginHashes(const v1::Request &Request) {
  std::vector<std::string> Hashes;
  for (const std::string &Plugin : Request.plugins()) {
    if (isDatabaseFile(Plugin))
      return absl::InvalidArgumentError(Plugin +
                                        " is a database, not a plugin");
    std::ifstream File(Plugin, std::ios::binary);
    if (!File || !std::filesystem::is_regular_file(Plugin))
      return absl::InvalidArgumentError("cannot read the plugin " + Plugin);
    std::string Content(std::istreambuf_iterator<char>(File), {});
    Hashes.push_back(Sha256().add(Content).hex());
  }
  return Hashes;
}

absl::StatusOr<ResultKeys> resultKeys(v1::Request Request,
                                      const v1::Toolchain &Toolchain) {
  ResultKeys Keys;
  ASSIGN_OR_RETURN(Keys.PluginHashes, pluginHashes(Request));
  Request.mutable_plugins()->Assign(Keys.PluginHashes.begin(),
                                    Keys.PluginHashes.end());
  Request.set_llvm(Toolchain.build_id() +
                   (namesHostCpu(Request) ? Toolchain.host_cpu() : ""));
  // No result that a limit decides is reused.
  Request.clear_timeout_seconds();
  Request.clear_memory_limit_mib();

  Keys.ForThisName = Sha256().add(Request.SerializeAsString()).hex();
  // This much of the name decides how the module is parsed.
  bool IsMachineIR = Request.module().name().ends_with(".mir");
  Request.mutable_module()->set_name(IsMachineIR ? ".mir" : "");
  Keys.ForAnyName =
      Sha256().add("any name").add(Request.SerializeAsString()).hex();
  return Keys;
}

std::string jobId(const v1::SubmitRequest &Submission,
                  const std::string &Submitter) {
  return Sha256()
      .add(fmt::format("{} {} {}", Submitter,
                       Submission.idempotency_key().size(),
                       Submission.idempotency_key()))
      .add(Submission.request().SerializeAsString())
      .hex()
      .substr(0, 16);
}

void setFindingIds(v1::Report &Report, const std::string &Key) {
  constexpr size_t Digits = 12;
  for (v1::Finding &Finding : *Report.mutable_findings())
    Finding.set_id(
        Sha256()
            .add(fmt::format("{} {} {} {}", Key, +Finding.kind(),
                             Finding.execution(), Finding.function()))
            // These can find several things in one execution.
            .add(isFromListener(Finding) || isRegression(Finding)
                     ? Finding.message()
                     : "")
            .hex()
            .substr(0, Digits));
}

} // namespace passblame
