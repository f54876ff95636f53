// What each subcommand does, once its options are parsed.

#ifndef PASSBLAME_CLIENT_COMMANDS_H
#define PASSBLAME_CLIENT_COMMANDS_H

#include "client/Console.h"
#include "client/RequestOptions.h"

namespace passblame {

using Exit = absl::StatusOr<ExitCode>;

struct CheckOptions {
  std::string Output;
  bool NoCache = false;
  bool NoWait = false;
};
Exit check(Console &User, const RequestOptions &Options,
           const CheckOptions &Manner);
Exit listPasses(Console &User, const RequestOptions &Options);

struct ReproOptions {
  std::string Folder;
  /// Empty for the folder that the finding's toolchain names.
  std::string Tools;
  bool Reduces = false;
  double BudgetSeconds = 600;
  bool NoCache = false;
};
Exit reproduce(Console &User, const std::string &Id,
               const ReproOptions &Options);

/// \p Test is a shell command in which {} stands for the output.
Exit bisect(Console &User, const RequestOptions &Options,
            const std::string &Test);

Exit waitForJob(Console &User, const std::string &Id);
Exit cancelJob(Console &User, const std::string &Id);
Exit show(Console &User, const std::string &Id);
Exit listJobs(Console &User, const v1::Page &Page);
Exit listFindings(Console &User, const v1::Page &Page);
Exit listToolchains(Console &User);

} // namespace passblame

#endif
