#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_CASERUNNER_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_CASERUNNER_H

#include "client/connection/Connection.h"
#include "client/render/Style.h"
#include "support/process/Process.h"
#include "support/process/Scratch.h"
#include "support/repro/Case.h"

#include <map>

namespace passblame {

/// Tries the cases of one finding, with the stock tools and with a worker.
class Workshop {
public:
  /// The stock tools run within \p Limits, if there are any.
  Workshop(Setting Given, Connection &To, std::optional<Confinement> Limits)
      : Given(std::move(Given)), To(To), Limits(std::move(Limits)) {}

  /// Fetches the side files.
  absl::Status prepare();
  /// The request's twin and passes, for the finding's stage.
  absl::StatusOr<Case> wholeCase();
  /// The module as the request had it, if that is also the finding's twin.
  absl::StatusOr<std::optional<Case>> untouchedCase();

  absl::StatusOr<Connection::Trial> ask(const Case &Tried,
                                        const v1::Inquiry &Asked);
  /// The finding, if a worker finds it in \p Tried too. Only \p InDetail is it
  /// sure to have its -opt-bisect-limit.
  absl::StatusOr<std::optional<v1::Finding>> findAgain(const Case &Tried,
                                                       bool InDetail = false);

  /// Starts a command of stock tools. \p Channel is as in ProcessOptions.
  Process start(const std::string &Command, const Scratch &In,
                int Channel = -1) const;
  /// Passes the case's input through a command of stock tools.
  std::optional<std::string> filter(const std::string &Command,
                                    const Case &Tried);
  /// The files that repro.sh needs, and the script itself, by name.
  using Files = std::map<std::string, std::string>;
  std::optional<Files> filesOf(const Case &Tried);
  /// Whether repro.sh succeeds.
  bool replays(const Case &Tried);
  /// What the last script that failed printed.
  const std::string &lastLog() const { return LastLog; }

  Setting Given;
  StatusLine Progress;

private:
  /// A request for the worker, without its module.
  v1::Request requestFor(const Case &Tried) const;
  bool succeeds(const std::string &Command, const Scratch &In,
                const Files &With);

  Connection &To;
  std::optional<Confinement> Limits;
  Files SideFiles;
  std::string LastLog;
};

} // namespace passblame

#endif
