// What each subcommand does, once its options are parsed.

#ifndef PASSBLAME_CLIENT_COMMANDS_H
#define PASSBLAME_CLIENT_COMMANDS_H

#include "client/cli/Console.h"
#include "client/sweep/Options.h"
#include "support/repro/StoredRequest.h"

namespace passblame {

using Exit = absl::StatusOr<ExitCode>;

struct CheckOptions {
  std::string Output;
  bool NoWait = false;
};
Exit check(Console &User, RequestOptions Options, const CheckOptions &Manner);
Exit listPasses(Console &User, const RequestOptions &Options);

struct ReproOptions {
  std::string Folder;
  /// Empty for the folder that the finding's toolchain names.
  std::string Tools;
  bool Reduces = false;
  double BudgetSeconds = 600;
  bool NoCache = false;
  Consent Allowed;
};
Exit reproduce(Console &User, const std::string &Id,
               const ReproOptions &Options);

/// \p Test is a shell command in which {} stands for the output.
Exit bisect(Console &User, RequestOptions Options, const std::string &Test);

Exit sweep(Console &User, const SweepOptions &Options);
Exit reportSweep(Console &User, const std::string &Sweep,
                 const GateOptions &Gate);
Exit importSweeps(Console &User, const std::vector<std::string> &Databases,
                  const GateOptions &Gate);
/// An empty \p Url reopens the group.
Exit triage(Console &User, const std::string &Group, const std::string &Url);

Exit waitForJob(Console &User, const std::string &Id);
Exit cancelJob(Console &User, const std::string &Id);
Exit show(Console &User, const std::string &Id);
Exit listJobs(Console &User, const v1::Page &Page);
Exit listSweeps(Console &User, const v1::Page &Page);
Exit listFindings(Console &User, const v1::ListFindingsRequest &Wanted);
Exit listGroups(Console &User, const v1::ListFindingsRequest &Wanted);
Exit rankPasses(Console &User, const v1::ListFindingsRequest &Wanted);
Exit listToolchains(Console &User);
Exit servePages(Console &User, const std::string &Address);

Exit collectGarbage(Console &User, const v1::Retention &Policy);
Exit backUp(Console &User, const std::string &Path);

} // namespace passblame

#endif
