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
  if (isRegression(Wanted) &&
      (HasInput || UsesReproducer || !hasReproducer(Wanted)))
    return absl::InvalidArgumentError(
        "a regression can be run again only on its stored module, if it has "
        "one; for a command, give `passblame regress` to `git bisect run`");
  if (HasInput && UsesReproducer)
    return absl::InvalidArgumentError("--reproducer takes no file or command");
  if (!HasInput &&
      (Request.Codegen || Request.Exhaustive || !Request.Pipelines.empty() ||
       !Request.Targets.empty() || !Request.Checks.empty()))
    return absl::InvalidArgumentError(
        "without a file or a command, --same-as reruns the finding's original "
        "command, so it takes no -p, --codegen, --target, --checks or "
        "--exhaustive");

  // To `git bisect run`, wrong usage is a bad commit. A compiler that is
  // missing or broken says nothing about the commit.
  for (const std::string &Llvm : Request.Llvms)
    if (absl::Status Found = resolveLlvm(Llvm, *Service).status();
        !Found.ok() && Llvm.find('/') != std::string::npos)
      return absl::UnknownError(Found.message());

  std::vector<v1::Report> Results;
  if (HasInput) {
    for (v1::Check Each : checksFor(Wanted))
      Request.Checks.push_back(spell(Each));
    if (Wanted.kind() == v1::FINDING_KIND_METADATA_LOSS)
      for (const std::string &Kind : Seen.job().request().metadata())
        Request.Metadata.push_back(Kind);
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
              "Look only for the bug of this finding or group, in its original "
              "input unless you give another; for `git bisect run`")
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
