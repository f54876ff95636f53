#include "server/Requests.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace passblame {

namespace fs = std::filesystem;

static absl::Status checkPlugin(std::string &Path, const Settings &Config) {
  if (Config.isEmbedded())
    return absl::OkStatus();
  // Match by file name alone, so that a request cannot probe the daemon's
  // files.
  for (const fs::path &Allowed : Config.AllowedPlugins)
    if (Allowed.filename() == fs::path(Path).filename()) {
      Path = fs::absolute(Allowed);
      return absl::OkStatus();
    }
  return absl::PermissionDeniedError(
      "the daemon does not allow the plugin " + Path +
      "; check without --server, or start passblamed with --allow-plugin");
}

absl::Status checkLimit(std::string_view What, double Size, uint32_t Max,
                        std::string_view Units, std::string_view Option) {
  if (Size <= Max)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("{} exceeds the limit of {} {} (passblamed {})", What, Max,
                  Units, Option));
}

absl::Status checkFileSize(uint64_t Bytes, const Limits &Max) {
  return checkLimit("the file", std::ldexp(Bytes, -20), Max.FileMib, "MiB",
                    "--max-file-mib");
}

/// LLVM's parser recurses once for each level of a pipeline.
static absl::Status checkArguments(const v1::Request &Request,
                                   const Limits &Max) {
  uint32_t Deepest = 0;
  for (const std::string &Word : Request.arguments())
    for (uint32_t Depth = 0; char C : Word) {
      if (C == '(')
        Deepest = std::max(Deepest, ++Depth);
      else if (C == ')' && Depth > 0)
        --Depth;
    }
  RETURN_IF_ERROR(checkLimit("the pipeline's nesting", Deepest, Max.Nesting,
                             "levels", "--max-nesting"));
  return checkLimit("the pipeline, with the other options,",
                    std::ldexp(Request.ByteSizeLong(), -10), Max.PipelineKib,
                    "KiB", "--max-pipeline-kib");
}

absl::Status checkTimeAndMemory(const v1::Request &Request, const Limits &Max) {
  // The caller has chosen these values, so too large a one is wrong usage.
  absl::Status Chosen = checkLimit("the timeout", Request.timeout_seconds(),
                                   Max.TimeoutSeconds, "s", "--max-timeout");
  Chosen.Update(checkLimit("the memory", Request.memory_limit_mib(),
                           Max.MemoryMib, "MiB", "--max-memory-mib"));
  return Chosen.ok() ? Chosen : absl::InvalidArgumentError(Chosen.message());
}

void clampTimeAndMemory(v1::Request &Request, const Limits &Max) {
  Request.set_timeout_seconds(
      std::min<double>(Request.timeout_seconds(), Max.TimeoutSeconds));
  Request.set_memory_limit_mib(
      std::min(Request.memory_limit_mib(), Max.MemoryMib));
}

static absl::Status checkLimits(v1::Request &Request, const Limits &Max) {
  if (Request.timeout_seconds() == 0)
    Request.set_timeout_seconds(
        std::min(DefaultTimeoutSeconds, Max.TimeoutSeconds));
  if (Request.memory_limit_mib() == 0)
    Request.set_memory_limit_mib(
        std::min<uint64_t>({4096 + 32 * (Request.module().size() >> 20),
                            Max.MemoryMib, machineMemoryMib()}));
  if (!std::isfinite(Request.timeout_seconds()) ||
      Request.timeout_seconds() < 0)
    return absl::InvalidArgumentError("the timeout has to be above zero");

  uint64_t SideBytes = 0;
  for (const v1::File &File : Request.side_files())
    SideBytes += File.size();
  RETURN_IF_ERROR(checkLimit("the sum of the side files",
                             std::ldexp(SideBytes, -20), Max.FileMib, "MiB",
                             "--max-file-mib"));
  RETURN_IF_ERROR(checkFileSize(Request.module().size(), Max));
  return checkArguments(Request, Max);
}

static absl::Status checkMetadata(v1::Request &Request, bool ChecksLoss) {
  static const std::set<std::string> Known{"alias.scope", "noalias", "nonnull",
                                           "prof",        "range",   "tbaa"};
  std::set<std::string> Kinds(Request.metadata().begin(),
                              Request.metadata().end());
  if (!std::ranges::includes(Known, Kinds) || (!ChecksLoss && !Kinds.empty()))
    return absl::InvalidArgumentError(
        fmt::format("--metadata goes with --checks metadata-loss, and takes {}",
                    fmt::join(Known, ", ")));
  if (ChecksLoss && Kinds.empty())
    Kinds = {"tbaa"};
  Request.mutable_metadata()->Assign(Kinds.begin(), Kinds.end());
  return absl::OkStatus();
}

absl::Status normalize(v1::Request &Request, const Settings &Config) {
  // A newer client may ask for a check that this release cannot make. Ignoring
  // it could give a wrong clean verdict.
  std::set<int> Checks(Request.checks().begin(), Request.checks().end());
  if (!v1::Tool_IsValid(Request.tool()) ||
      !v1::DebugInfo_IsValid(Request.debug_info()) ||
      !std::ranges::all_of(Checks, v1::Check_IsValid) ||
      Checks.contains(v1::CHECK_UNSPECIFIED) ||
      !Request.GetReflection()->GetUnknownFields(Request).empty())
    return absl::InvalidArgumentError(
        "the request asks for something that passblamed " PASSBLAME_VERSION
        " does not know; upgrade it");
  if (Request.has_edit() &&
      (Checks != std::set<int>{v1::CHECK_WRONG_CODE} ||
       !Request.arguments().empty() || Request.tool() == v1::TOOL_LLC ||
       Request.codegen() || !Request.compiler().empty()))
    return absl::InvalidArgumentError(
        "an edit takes no tool or arguments, and the check wrong-code alone");
  if (Checks.empty())
    Checks = {v1::CHECK_VERIFY, v1::CHECK_DEBUG_VARIANCE};
  Request.mutable_checks()->Assign(Checks.begin(), Checks.end());

  RETURN_IF_ERROR(
      checkMetadata(Request, Checks.contains(v1::CHECK_METADATA_LOSS)));
  if (Request.codegen_level() > 3)
    return absl::InvalidArgumentError("the code generator's level is 0 to 3");

  if (Request.tool() == v1::TOOL_UNSPECIFIED)
    Request.set_tool(v1::TOOL_OPT);
  if (Request.tool() == v1::TOOL_LLC)
    Request.set_codegen(false);
  if (Request.debug_info() == v1::DEBUG_INFO_UNSPECIFIED)
    Request.set_debug_info(v1::DEBUG_INFO_AUTO);
  if (Request.module().name().empty())
    Request.mutable_module()->set_name("<stdin>");
  for (std::string &Plugin : *Request.mutable_plugins())
    RETURN_IF_ERROR(checkPlugin(Plugin, Config));
  return checkLimits(Request, Config.Max);
}

absl::Status
checkLabels(const google::protobuf::Map<std::string, std::string> &Labels) {
  constexpr size_t MaxLabels = 32, MaxSize = 1000;
  for (const auto &[Name, Value] : Labels)
    if (Labels.size() > MaxLabels || Name.empty() ||
        Name.find('=') != std::string::npos ||
        Name.size() + Value.size() > MaxSize ||
        std::ranges::any_of(Name + Value, absl::ascii_iscntrl))
      return absl::InvalidArgumentError(
          fmt::format("there can be {} labels, each NAME=VALUE on one line of "
                      "at most {} bytes",
                      MaxLabels, MaxSize));
  return absl::OkStatus();
}

} // namespace passblame
