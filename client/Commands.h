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

Exit waitForJob(Session &User, const std::string &Id);
Exit cancelJob(Session &User, const std::string &Id);
Exit show(Session &User, const std::string &Id);
Exit listJobs(Session &User, const v1::Page &Page);
Exit listFindings(Session &User, const v1::Page &Page);
Exit listToolchains(Session &User);

} // namespace passblame

#endif
