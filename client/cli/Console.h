#ifndef PASSBLAME_CLIENT_CLI_CONSOLE_H
#define PASSBLAME_CLIENT_CLI_CONSOLE_H

#include "client/connection/Connection.h"
#include "client/render/CiFormats.h"
#include "support/ExitCode.h"

#include <optional>

namespace passblame {

using Exit = absl::StatusOr<ExitCode>;

/// Says what a command does if its database does not exist yet.
enum class IfNoDatabase { Create, CreateUnlessNamed, Fail };

/// What every command has: the common options, the service and the output.
class Console {
public:
  /// The location as the options give it, without $PASSBLAME_SERVER.
  ServiceLocation Where;
  std::string Format = "text";
  /// Results go here. Errors and progress go to standard error.
  FILE *Out = stdout;

  /// Returns the daemon's address, or an empty one for the embedded service.
  std::string server() const;
  /// Opens the connection on the first call, and returns it.
  absl::StatusOr<Connection *>
  connect(IfNoDatabase Policy = IfNoDatabase::CreateUnlessNamed);

  /// The user has named the plugins and compilers of \p Request, so the `repro`
  /// command that is suggested may name them too.
  void rememberForRepro(const v1::Request &Request);

  /// Waits for a job and shows its progress on a terminal. With \p OwnsIt, an
  /// interruption cancels the job.
  absl::StatusOr<v1::Job> await(const v1::Job &Job, bool OwnsIt);

  /// Prints \p Result as JSON, or else what \p Render makes of it.
  template <typename Message>
  void print(const Message &Result,
             std::string (*Render)(const Message &, const TextStyle &)) const {
    write(Format == "json" ? json(Result) : Render(Result, style()));
  }
  /// These print a result, with its error on standard error, and return the
  /// exit status for it.
  ExitCode printResult(const v1::Report &Report) const;
  ExitCode printResult(const v1::Comparison &Compared) const;
  Exit printResult(const v1::SweepReport &Report,
                   const ForEachResult &ForEach) const;
  /// The same for a command that got no report.
  ExitCode fail(const absl::Status &Failure) const;
  /// Turns a clean \p Code into a failure if the output could not be written,
  /// as on a full disk.
  ExitCode finish(ExitCode Code) const;

private:
  static std::string json(const google::protobuf::Message &Message);
  bool isForCi() const { return Format != "text" && Format != "json"; }
  ExitCode printForCi(std::span<const v1::Report> Reports,
                      v1::Verdict Verdict) const;
  absl::Status writeJson(const v1::SweepReport &Report,
                         const ForEachResult &ForEach) const;
  absl::StatusOr<std::string> renderSweep(const v1::SweepReport &Report,
                                          const ForEachResult &ForEach) const;
  TextStyle style() const;
  void write(const std::string &Text) const;

  mutable std::optional<Connection> Service;
  std::string ReproOptions;
  mutable int WriteError = 0;
};

} // namespace passblame

#endif
