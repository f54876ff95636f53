#include "client/cli/Console.h"

#include "client/base/Files.h"
#include "client/base/Terminal.h"
#include "client/render/Lists.h"
#include "client/render/Report.h"
#include "client/render/Sweep.h"
#include "support/process/Interruption.h"
#include "support/text/Reasons.h"
#include "support/text/SweepPhrases.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>

namespace passblame {

static ExitCode exitCode(v1::Verdict Verdict) {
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

std::string Console::server() const {
  const char *Default = std::getenv("PASSBLAME_SERVER");
  bool IsNamed = !Where.Server.empty() || !Where.Database.empty();
  return Default && !IsNamed ? Default : Where.Server;
}

TextStyle Console::style() const {
  std::string Options;
  for (const auto &[Name, Value] : {std::pair{" --server ", Where.Server},
                                    {" --db ", Where.Database},
                                    {" --ca-cert ", Where.CaFile},
                                    {" --token-file ", Where.TokenFile}})
    if (!Value.empty())
      Options += Name + shellQuote(Value);
  return {.UsesColor = !isForCi() && usesColor(Out),
          .ServiceOptions = Options,
          .ReproOptions = ReproOptions,
          .PagesUrl = Service ? Service->pages() : ""};
}

void Console::rememberForRepro(const v1::Request &Request) {
  ReproOptions.clear();
  const v1::Request &Baseline = Request.baseline().request();
  for (const std::string &Plugin : Request.plugins())
    ReproOptions += " --load-pass-plugin " + shellQuote(Plugin);
  for (const std::string &Plugin : Baseline.plugins())
    if (!std::ranges::count(Request.plugins(), Plugin))
      ReproOptions += " --load-pass-plugin " + shellQuote(Plugin);
  if (isOwnCompiler(Baseline.llvm()) && Baseline.llvm() != Request.llvm())
    ReproOptions += " --baseline-tools " + shellQuote(Baseline.llvm());
  if (isOwnCompiler(Request.llvm()))
    ReproOptions += " --tools " + shellQuote(Request.llvm());
}

absl::StatusOr<Connection *> Console::connect(IfNoDatabase Policy) {
  if (!Where.Server.empty() && !Where.Database.empty())
    return absl::InvalidArgumentError("give --server or --db, not both");
  if (!Service) {
    ServiceLocation Resolved = Where;
    Resolved.Server = server();
    Resolved.NeedsDatabase =
        Policy == IfNoDatabase::Fail ||
        (Policy == IfNoDatabase::CreateUnlessNamed && !Where.Database.empty());
    ASSIGN_OR_RETURN(Connection Opened, Connection::open(Resolved));
    Service.emplace(std::move(Opened));
  }
  return &*Service;
}

absl::StatusOr<v1::Job> Console::await(const v1::Job &Job, bool OwnsIt) {
  if (Job.has_report())
    return Job;
  if (OwnsIt)
    catchInterruptions();
  StatusLine Progress;
  return Service->wait(Job.id(), [&](const v1::Job &Now) {
    Progress.show(describeProgress(Now));
    if (wasInterrupted())
      Service->cancel(Now.id()).IgnoreError();
  });
}

/// Protobuf 26 has renamed this option.
static void printDefaults(auto &Options) {
  if constexpr (requires { Options.always_print_primitive_fields; })
    Options.always_print_primitive_fields = true;
  else
    Options.always_print_fields_with_no_presence = true;
}

std::string Console::json(const google::protobuf::Message &Message) {
  google::protobuf::util::JsonPrintOptions Options;
  Options.add_whitespace = true;
  printDefaults(Options);
  Options.preserve_proto_field_names = true;
  std::string Text;
  std::ignore = MessageToJsonString(Message, &Text, Options);
  return Text;
}

void Console::write(const std::string &Text) const {
  if (std::fwrite(Text.data(), 1, Text.size(), Out) < Text.size() ||
      std::fflush(Out))
    WriteError = errno;
}

static void printError(const std::string &Error) {
  TextStyle Style{.UsesColor = usesColor(stderr)};
  if (!Error.empty())
    fmt::print(stderr, "{} {}\n", Style.red("error:"), Style.plain(Error));
}

ExitCode Console::finish(ExitCode Code) const {
  // A reader such as `head` has seen all that it wants.
  if (!WriteError || WriteError == EPIPE)
    return Code;
  printError(std::string("cannot write the result: ") +
             std::strerror(WriteError));
  return Code == ExitClean ? ExitNoJudgement : Code;
}

ExitCode Console::printResult(const v1::Report &Report) const {
  printError(Report.error());
  if (isForCi())
    return printForCi({&Report, 1}, Report.verdict());
  print(Report, render);
  return exitCode(Report.verdict());
}

ExitCode Console::printResult(const v1::Comparison &Compared) const {
  if (isForCi())
    return printForCi(
        std::vector(Compared.results().begin(), Compared.results().end()),
        Compared.verdict());
  print(Compared, render);
  return exitCode(Compared.verdict());
}

ExitCode Console::printForCi(std::span<const v1::Report> Reports,
                             v1::Verdict Verdict) const {
  return *printResult(asSweep(Reports, Verdict), [&](const TakeResult &Take) {
    std::ranges::for_each(Reports, Take);
    return absl::OkStatus();
  });
}

/// There may be many results, so they are written as they arrive.
absl::Status Console::writeJson(const v1::SweepReport &Report,
                                const ForEachResult &ForEach) const {
  constexpr std::string_view Opening = "\n \"results\": [";
  std::string Frame = json(Report);
  size_t Place = Frame.find(Opening) + Opening.size();
  write(Frame.substr(0, Place));
  const char *Glue = "\n";
  RETURN_IF_ERROR(ForEach([&](const v1::Report &Result) {
    write(std::exchange(Glue, ",") + json(Result));
  }));
  write(Frame.substr(Place));
  return absl::OkStatus();
}

absl::StatusOr<std::string>
Console::renderSweep(const v1::SweepReport &Report,
                     const ForEachResult &ForEach) const {
  if (Format == "junit")
    return junit(Report, ForEach, style());
  if (Format == "sarif")
    return sarif(Report, ForEach);
  if (Format == "html")
    return html(Report, ForEach, [&](const std::string &Id) {
      return Service ? Service->getFinding(Id) : absl::NotFoundError("");
    });
  if (Format == "markdown")
    return markdown(Report, style());
  return render(Report, style());
}

Exit Console::printResult(const v1::SweepReport &Report,
                          const ForEachResult &ForEach) const {
  if (Format == "json") {
    RETURN_IF_ERROR(writeJson(Report, ForEach));
  } else {
    ASSIGN_OR_RETURN(std::string Text, renderSweep(Report, ForEach));
    write(Text);
  }
  printError(Report.error());
  // The report is likely to go to a file, so repeat the advice in the log.
  if (Format != "text" && !Report.advice().empty())
    printError(headline(Report) + "; " + Report.advice());
  return exitCode(Report.gate());
}

static v1::ReasonCode reasonCodeOf(const absl::Status &Failure) {
  switch (Failure.code()) {
  case absl::StatusCode::kInvalidArgument:
  case absl::StatusCode::kNotFound:
  case absl::StatusCode::kPermissionDenied:
  case absl::StatusCode::kUnauthenticated:
    return v1::REASON_BAD_REQUEST;
  case absl::StatusCode::kFailedPrecondition:
  case absl::StatusCode::kResourceExhausted:
    return v1::REASON_UNUSABLE_INPUT;
  default:
    return v1::REASON_NOT_RUN;
  }
}

ExitCode Console::fail(const absl::Status &Failure) const {
  if (wasInterrupted())
    return ExitInterrupted;
  std::string Detail = escapeIfBinary(std::string(Failure.message()));
  v1::Report Report;
  setReason(Report, makeReason(reasonCodeOf(Failure), {{"detail", Detail}}));
  if (auto Given = Failure.GetPayload(ReasonKey))
    std::ignore = Report.mutable_reason()->ParseFromString(std::string(*Given));
  return printResult(Report);
}

} // namespace passblame
