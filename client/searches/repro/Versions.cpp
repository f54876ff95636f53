#include "client/searches/repro/Versions.h"

#include "pipelines/blame/Presence.h"
#include "support/Findings.h"
#include "support/LlvmVersions.h"
#include "support/text/EnumNames.h"
#include "support/text/Strings.h"

#include <fmt/format.h>

namespace passblame {

static absl::StatusOr<std::vector<std::string>>
toolchainsToTry(const CaseRunner &Runner) {
  std::vector<std::string> Names;
  // A plugin is built for one LLVM, and a worker takes no options of clang.
  if (!Runner.Context.request().plugins().empty() ||
      !Runner.Context.compiler().empty())
    return Names;
  // The user has not asked for these, so one that is broken must not hold up
  // the reproducer.
  ASSIGN_OR_RETURN(v1::ToolchainList Listed,
                   Runner.Service.listToolchains(/*IsQuick=*/true));
  std::vector<v1::Toolchain> All(Listed.toolchains().begin(),
                                 Listed.toolchains().end());
  std::ranges::sort(All, [](const auto &Left, const auto &Right) {
    return isNewer(Right.version(), Left.version());
  });
  for (const v1::Toolchain &Each : All)
    if (Each.error().empty())
      Names.push_back(Each.name());
  if (Names == std::vector{Runner.Context.request().llvm()})
    Names.clear();
  return Names;
}

absl::StatusOr<std::string> describeVersions(CaseRunner &Runner,
                                             const ReproCase &Found,
                                             const v1::Finding &Finding,
                                             std::vector<std::string> Llvms) {
  if (isFromTest(Finding) || !Runner.Context.hasModule() || wasInterrupted())
    return "";
  if (Llvms.empty()) {
    ASSIGN_OR_RETURN(Llvms, toolchainsToTry(Runner));
  }
  std::vector<v1::Report> Results;
  for (const std::string &Llvm : Llvms) {
    ASSIGN_OR_RETURN(Results.emplace_back(),
                     Runner.check(Found, Llvm, /*InDetail=*/false));
    // The name of a toolchain means nothing to the reader of a bug report.
    Results.back().set_llvm(Results.back().llvm_version());
  }
  if (Results.empty())
    return "";
  v1::Comparison::Row Row = follow(Finding, Results, /*InAnyFunction=*/true);
  std::vector<std::string> Each;
  Each.reserve(Results.size());
  for (int I = 0; I < Row.presence_size(); ++I)
    Each.push_back(Results[I].llvm() + ": " + spell(Row.presence(I)));
  return fmt::format("{} ({})", Row.summary(), join(Each));
}

} // namespace passblame
