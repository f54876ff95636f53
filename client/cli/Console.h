#ifndef PASSBLAME_CLIENT_CLI_CONSOLE_H
#define PASSBLAME_CLIENT_CLI_CONSOLE_H

#include "client/connection/Connection.h"
#include "client/render/CiFormats.h"
#include "support/ExitCode.h"

#include <optional>

namespace passblame {

/// The error for a report that has one.
absl::Status statusOf(const v1::Report &Report);

/// What every command has: the common options, the service and the output.
class Console {
public:
  /// As the options give it.
  Location Where;
  std::string Format = "text";
  /// Results go here. Errors and progress go to standard error.
  FILE *Out = stdout;

  /// Empty for the embedded service.
  std::string server() const;
  /// Connects on first use. A database that the options name has to exist.
  absl::StatusOr<Connection *> service();
  /// The same for a command that has a use for a new, empty database.
  absl::StatusOr<Connection *> serviceForWork();

  /// The user has named these, so the `repro` that is suggested names them too.
  void rememberPlugins(const v1::Request &Drafted);

  /// Waits for a job and shows its progress on a terminal. With \p OwnsIt, an
  /// interruption cancels the job.
  absl::StatusOr<v1::Job> await(const v1::Job &Job, bool OwnsIt);

  /// Prints \p Message as JSON, or else what \p Render makes of it.
  template <typename Message>
  void print(const Message &Result,
             std::string (*Render)(const Message &, const Style &)) const {
    write(Format == "json" ? json(Result) : Render(Result, style()));
  }
  /// Prints a report, with its error where errors go.
  ExitCode conclude(const v1::Report &Report) const;
  ExitCode conclude(const v1::Comparison &Compared) const;
  absl::StatusOr<ExitCode> conclude(const v1::SweepReport &Report,
                                    const Results &ForEach) const;
  /// The same for a command that got no report.
  ExitCode fail(const absl::Status &Failure) const;
  /// A report that was cut short, as by a full disk, must not pass for clean.
  ExitCode finish(ExitCode Code) const;

private:
  static std::string json(const google::protobuf::Message &Message);
  bool isForCi() const { return Format != "text" && Format != "json"; }
  ExitCode concludeForCi(std::span<const v1::Report> Reports,
                         v1::Verdict Verdict) const;
  absl::Status writeJson(const v1::SweepReport &Report,
                         const Results &ForEach) const;
  absl::StatusOr<Connection *> connect(bool NeedsDatabase);
  Style style() const;
  void write(const std::string &Text) const;

  std::optional<Connection> Service;
  std::string Plugins;
  mutable int WriteError = 0;
};

} // namespace passblame

#endif
