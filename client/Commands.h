// What each subcommand does, once its options are parsed.

#ifndef PASSBLAME_CLIENT_COMMANDS_H
#define PASSBLAME_CLIENT_COMMANDS_H

#include "client/RequestOptions.h"
#include "client/Session.h"

namespace passblame {

using Exit = absl::StatusOr<ExitCode>;

struct CheckOptions {
  std::string Output;
  bool NoCache = false;
  bool NoWait = false;
};
Exit check(Session &User, const RequestOptions &Options,
           const CheckOptions &Manner);
Exit listPasses(Session &User, const RequestOptions &Options);

struct ReproOptions {
  std::string Folder;
  /// Empty for the folder that the finding's toolchain names.
  std::string Tools;
  bool Reduces = false;
  double BudgetSeconds = 600;
  bool NoCache = false;
};
Exit reproduce(Session &User, const std::string &Id,
               const ReproOptions &Options);

/// \p Test is a shell command in which {} stands for the output.
Exit bisect(Session &User, const RequestOptions &Options,
            const std::string &Test);

Exit waitForJob(Session &User, const std::string &Id);
Exit cancelJob(Session &User, const std::string &Id);
Exit show(Session &User, const std::string &Id);
Exit listJobs(Session &User, const v1::Page &Page);
Exit listFindings(Session &User, const v1::Page &Page);
Exit listToolchains(Session &User);

} // namespace passblame

#endif
