// passblame check --same-as

#include "client/cli/CommandLine.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "client/render/Comparison.h"
#include "client/searches/SameBug.h"
#include "support/Findings.h"
#include "support/process/Interruption.h"

namespace passblame {

absl::StatusOr<std::vector<v1::Report>>
CommandLine::rerunStored(const v1::Sighting &Seen) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  Repro.Allowed.Plugins = Request.Plugins;
  Repro.NoCache = Request.NoCache;
  v1::Sighting Limited = Seen;
  v1::Request &Stored = *Limited.mutable_job()->mutable_request();
  if (Request.Timeout > 0)
    Stored.set_timeout_seconds(Request.Timeout);
  if (Request.MemoryLimit)
    Stored.set_memory_limit_mib(Request.MemoryLimit);

  std::vector<v1::Report> Results;
  for (const std::string &Given :
       Request.Llvms.empty() ? std::vector<std::string>{""} : Request.Llvms) {
    ASSIGN_OR_RETURN(std::string Llvm, resolveLlvm(Given, *Service));
    ASSIGN_OR_RETURN(Results.emplace_back(),
                     rerun(*Service, Limited, Llvm, Repro, UsesReproducer,
                           [&](const v1::Job &Job) {
                             return UI.await(Job, /*OwnsIt=*/true);
                           }));
    if (wasInterrupted())
      break;
  }
  return Results;
}

Exit CommandLine::checkSameAs() {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(v1::Sighting Seen, lookUpFinding(*Service, Id));
  const v1::Finding &Wanted = Seen.finding();
  if (isFromTest(Wanted) || Wanted.regression().metric() == v1::METRIC_TEST)
    return absl::InvalidArgumentError(
        "only your own test shows this finding, and a stored test is never "
        "run; give that test to `git bisect run`");
  bool HasInput = Request.Command || !Request.Files.empty();
  if (HasInput && (UsesReproducer || isRegression(Wanted)))
    return absl::InvalidArgumentError(
        std::string(UsesReproducer ? "--reproducer" : "a regression") +
        " takes no file or command");
  if (!HasInput &&
      (Request.Codegen || Request.Exhaustive || !Request.Pipelines.empty() ||
       !Request.Targets.empty() || !Request.Checks.empty()))
    return absl::InvalidArgumentError(
        "without a file or a command, --same-as runs the finding's own "
        "request, so it takes no -p, --codegen, --target, --checks or "
        "--exhaustive");

  std::vector<v1::Report> Results;
  if (HasInput) {
    if (Request.Checks.empty()) {
      for (v1::Check Each : checksFor(Wanted))
        Request.Checks.push_back(spell(Each));
      if (Wanted.kind() == v1::FINDING_KIND_METADATA_LOSS)
        Request.Metadata.assign(Seen.job().request().metadata().begin(),
                                Seen.job().request().metadata().end());
    }
    ASSIGN_OR_RETURN(Results, checkNamedInput());
  } else {
    ASSIGN_OR_RETURN(Results, rerunStored(Seen));
  }
  if (wasInterrupted())
    return ExitInterrupted;
  // With another input than the finding's, the function may have another name.
  return UI.printResult(
      compareFor(Wanted, Results, /*InAnyFunction=*/!isRegression(Wanted)));
}

void CommandLine::addSameAsOptions(CLI::App &Check) {
  CLI::Option *SameAs =
      Check
          .add_option(
              "--same-as", Id,
              "Look only for the bug of this finding or group, in its own "
              "request unless you give an input; for `git bisect run`")
          ->type_name("ID")
          ->transform(escapeIfBinary)
          ->check(notEmpty())
          ->excludes("--output")
          ->excludes("--no-wait");
  Check
      .add_flag("--reproducer", UsesReproducer,
                "Run the finding's stored reproducer")
      ->needs(SameAs);
  addKeepOption(Check)->needs(SameAs);
  addBaselineToolsOption(Check)->needs(SameAs);
}

} // namespace passblame
