#include "client/Session.h"

#include "client/Files.h"
#include "client/render/Lists.h"
#include "client/render/Report.h"

#include <csignal>
#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>

namespace passblame {

ExitCode exitCode(v1::Verdict Verdict) {
  switch (Verdict) {
  case v1::VERDICT_CLEAN:
    return ExitClean;
  case v1::VERDICT_FINDING:
    return ExitFinding;
  case v1::VERDICT_USAGE_ERROR:
    return ExitUsage;
  default:
    return ExitNoJudgement;
  }
}

absl::StatusOr<Connection *> Session::service() {
  if (!Service) {
    ASSIGN_OR_RETURN(Connection Opened, Connection::open(Where));
    Service.emplace(std::move(Opened));
  }
  return &*Service;
}

static volatile std::sig_atomic_t Interrupted;

bool Session::wasInterrupted() const { return Interrupted; }

absl::StatusOr<v1::Job> Session::await(const v1::Job &Job, bool OwnsIt) {
  if (Job.has_report())
    return Job;
  ASSIGN_OR_RETURN(Connection * To, service());
  // A second signal ends the process at once.
  struct sigaction Note = {};
  Note.sa_handler = [](int) { Interrupted = true; };
  Note.sa_flags = SA_RESETHAND | SA_RESTART;
  if (OwnsIt && !Interrupted)
    for (int Signal : {SIGINT, SIGTERM})
      sigaction(Signal, &Note, nullptr);

  // A quick job is over before its first updates would have been read.
  constexpr int QuietUpdates = 3;
  int Updates = 0;
  auto Show = [&](const std::string &Line) {
    if (Updates > QuietUpdates && isTerminal(stderr))
      fmt::print(stderr, "\r\x1b[K{}", Style(stderr).faint(Line.substr(0, 78)));
  };
  absl::StatusOr<v1::Job> Done = To->wait(Job.id(), [&](const v1::Job &Now) {
    ++Updates;
    Show(describeProgress(Now));
    if (Interrupted)
      To->cancel(Now.id()).IgnoreError();
  });
  Show("");
  return Done;
}

std::string Session::json(const google::protobuf::Message &Message) {
  google::protobuf::util::JsonPrintOptions Options;
  Options.add_whitespace = true;
  Options.always_print_primitive_fields = true;
  Options.preserve_proto_field_names = true;
  std::string Text;
  std::ignore = MessageToJsonString(Message, &Text, Options);
  return Text;
}

void Session::write(const std::string &Text) const {
  std::fwrite(Text.data(), 1, Text.size(), Out);
  std::fflush(Out);
}

ExitCode Session::conclude(const v1::Report &Report) const {
  if (!Report.error().empty()) {
    Style Ink(stderr);
    fmt::print(stderr, "{} {}\n", Ink.red("error:"), Ink.plain(Report.error()));
  }
  print(Report, render);
  return exitCode(Report.verdict());
}

ExitCode Session::fail(const absl::Status &Failure) const {
  v1::Report Report;
  Report.set_error(escapeIfBinary(std::string(Failure.message())));
  switch (Failure.code()) {
  case absl::StatusCode::kInvalidArgument:
  case absl::StatusCode::kNotFound:
  case absl::StatusCode::kPermissionDenied:
    Report.set_verdict(v1::VERDICT_USAGE_ERROR);
    break;
  case absl::StatusCode::kFailedPrecondition:
  case absl::StatusCode::kResourceExhausted:
    Report.set_verdict(v1::VERDICT_INVALID_INPUT);
    break;
  default:
    Report.set_verdict(v1::VERDICT_INCONCLUSIVE);
  }
  return conclude(Report);
}

} // namespace passblame
