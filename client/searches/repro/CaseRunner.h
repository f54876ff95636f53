#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_CASERUNNER_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_CASERUNNER_H

#include "client/base/Terminal.h"
#include "client/connection/Connection.h"
#include "client/searches/repro/StoredCase.h"
#include "support/process/Process.h"
#include "support/process/Scratch.h"

#include <map>

namespace passblame {

/// Tries the cases of one finding, with the stock tools and with a worker.
class CaseRunner {
public:
  /// The stock tools run within \p Limits, if there are any.
  CaseRunner(ReproContext Context, Connection &Service,
             std::optional<Confinement> Limits)
      : Context(std::move(Context)), Service(Service),
        Limits(std::move(Limits)) {}

  /// This has to come before the other calls.
  absl::Status downloadSideFiles();
  /// Returns all of the request's passes in the finding's stage, and the module
  /// that enters that stage: with or without debug info, as the finding has it.
  absl::StatusOr<ReproCase> wholeCase();
  /// The same with the submitted bytes, unless the finding needs them edited.
  absl::StatusOr<std::optional<ReproCase>> originalCase();

  absl::StatusOr<v1::Report> listPasses(const ReproCase &Case);
  absl::StatusOr<Connection::Trial> ask(const ReproCase &Case,
                                        const v1::Inquiry &Inquiry);
  /// Has the toolchain \p Llvm make the check that shows the finding.
  absl::StatusOr<v1::Report> check(const ReproCase &Case,
                                   const std::string &Llvm, bool InDetail);
  /// Returns the finding if a worker finds it in \p Case too. It may lack its
  /// -opt-bisect-limit unless \p InDetail is set.
  absl::StatusOr<std::optional<v1::Finding>>
  findWithWorker(const ReproCase &Case, bool InDetail = false);

  /// Starts a command of stock tools. \p Channel is as in ProcessOptions.
  Process start(const std::string &Command, const Scratch &In,
                int Channel = -1) const;
  /// Passes the case's input through a command of stock tools.
  std::optional<std::string> pipeThrough(const std::string &Command,
                                         const ReproCase &Case);
  using Files = std::map<std::string, std::string>;
  /// Returns repro.sh and the files that it needs, by name.
  std::optional<Files> filesOf(const ReproCase &Case);
  /// Whether repro.sh succeeds. For wrong code that shows only a change, so the
  /// evaluator has to find it too.
  bool stockToolsShow(const ReproCase &Case);
  /// Runs \p Command in a folder that has the files \p With.
  bool succeeds(const std::string &Command, const Scratch &In,
                const Files &With);
  /// What the last script that failed printed.
  const std::string &lastLog() const { return LastLog; }

  ReproContext Context;
  Connection &Service;
  StatusLine Progress;
  /// If set, it answers in place of findWithWorker().
  std::function<absl::StatusOr<std::optional<v1::Finding>>(const ReproCase &)>
      FindsInstead;

private:
  std::optional<Confinement> Limits;
  Files SideFiles;
  std::string LastLog;
};

} // namespace passblame

#endif
