// The commands that report on stored sweeps, and the gate that judges a sweep.

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"
#include "client/render/Costs.h"
#include "client/render/JudgedTotal.h"
#include "client/render/Sweep.h"
#include "client/sweep/Import.h"
#include "server/DatabasePath.h"
#include "support/DatabaseFiles.h"
#include "support/process/Interruption.h"
#include "support/text/SweepPhrases.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace passblame {

absl::StatusOr<v1::SweepQuery> GateOptions::makeQuery() const {
  v1::SweepQuery Query;
  Query.set_baseline(escapeIfBinary(Baseline));
  Query.set_accept_unchecked(AcceptsUnchecked);
  // Without these two options, the service has judged the sweep as it ended.
  Query.set_record(AcceptsUnchecked || !Known.empty());
  if (Known.empty())
    return Query;
  Query.set_only_new(true);
  ASSIGN_OR_RETURN(std::vector<std::string> Lines, readList(Known));
  for (const std::string &Line : Lines) {
    constexpr size_t Digits = 12;
    std::string Id =
        absl::AsciiStrToLower(Line.substr(0, Line.find_first_of(" \t#,;:")));
    if (Id.size() != Digits ||
        Id.find_first_not_of("0123456789abcdef") != std::string::npos)
      return absl::InvalidArgumentError(fmt::format(
          "{}: '{}' does not start with the {} digits of a group's ID", Known,
          Line, Digits));
    Query.add_known(Id);
  }
  return Query;
}

static v1::Report resultOf(v1::Entry Entry) {
  v1::Report Result = std::move(*Entry.mutable_job()->mutable_report());
  Result.set_path(Entry.path());
  Result.set_command(Entry.command());
  Result.set_verdict(Entry.verdict());
  if (Entry.verdict() == v1::VERDICT_CLEAN && Entry.coverage() &&
      Entry.coverage() != v1::COVERAGE_REPLAY)
    Result.add_notes(describe(Entry.coverage(), Entry.reason()));
  else if (Result.error().empty())
    Result.set_error(Entry.reason());
  return Result;
}

Exit CommandLine::printSweep(v1::SweepReport Report) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  v1::ListEntriesRequest Wanted;
  Wanted.set_sweep(Report.sweep().id());
  if (Report.has_shard())
    Wanted.set_shard(Report.shard());
  auto ForEach = [&](const TakeResult &Take) {
    do {
      ASSIGN_OR_RETURN(v1::EntryList Page, Service->listEntries(Wanted));
      for (v1::Entry &Entry : *Page.mutable_entries())
        Take(resultOf(std::move(Entry)));
      Wanted.mutable_page()->set_token(Page.next_page_token());
    } while (!Wanted.page().token().empty());
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(addCosts(Report, ForEach));
  if (std::ranges::count(Request.Checks, spell(v1::CHECK_WRONG_CODE)))
    RETURN_IF_ERROR(noteJudged(Report, ForEach));
  return UI.printResult(Report, ForEach);
}

Exit CommandLine::reportSweep() {
  ASSIGN_OR_RETURN(v1::SweepQuery Query, Gate.makeQuery());
  Query.set_sweep(Id);
  RETURN_IF_ERROR(storeWaitingSteps(Query));
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(v1::SweepReport Report, Service->getSweep(Query));
  return printSweep(Report);
}

/// A glob such as *.db often matches the database that is imported into.
static bool isDestination(const Console &UI, const std::string &Path) {
  std::filesystem::path Own = UI.Where.Database;
  if (Own.empty())
    Own = defaultDatabase().value_or("");
  std::error_code Missing;
  return UI.server().empty() && std::filesystem::equivalent(Path, Own, Missing);
}

/// A glob such as shard-* also matches the files that SQLite keeps beside each
/// database.
static bool isBesideAnother(const std::string &Path,
                            const std::vector<std::string> &All) {
  std::string Database = withoutDatabaseSuffix(Path);
  return Database != Path && !Path.ends_with("-backup") &&
         std::ranges::count(All, Database);
}

Exit CommandLine::importSweeps() {
  ASSIGN_OR_RETURN(v1::SweepQuery Query, Gate.makeQuery());
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  catchInterruptions();
  std::vector<std::string> Ids;
  for (const std::string &Path : Databases) {
    if (isDestination(UI, Path) || isBesideAnother(Path, Databases))
      continue;
    ASSIGN_OR_RETURN(std::vector<v1::Sweep> Sweeps,
                     importDatabase(*Service, Path));
    for (const v1::Sweep &Imported : Sweeps)
      if (!std::ranges::count(Ids, Imported.id()))
        Ids.push_back(Imported.id());
  }
  if (Ids.empty())
    return absl::InvalidArgumentError(
        Databases[0] + " is the database that is imported into; name others");
  ASSIGN_OR_RETURN(v1::SweepReport Worst, reportOnWorst(*Service, Query, Ids));
  return printSweep(Worst);
}

/// An empty \p Url reopens the group.
static Exit triage(Console &UI, const std::string &Group,
                   const std::string &Url) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  v1::TriageRequest Request;
  Request.set_group(Group);
  Request.set_url(Url);
  ASSIGN_OR_RETURN(v1::Group Changed, Service->triage(Request));
  UI.print(Changed, render);
  return ExitClean;
}

void CommandLine::addGateOptions(CLI::App &Command, bool HasBaseline) {
  if (HasBaseline)
    Command
        .add_option("--baseline", Gate.Baseline,
                    "Fail only on what is worse than in this sweep; a name "
                    "means the last sweep of that name that passed")
        ->type_name("SWEEP");
  Command
      .add_option("--known", Gate.Known,
                  "Do not fail on the groups listed in this file, one ID at "
                  "the start of each line")
      ->type_name("FILE");
  Command.add_flag("--accept-unchecked", Gate.AcceptsUnchecked,
                   "Do not fail on entries that are no longer checked");
}

void CommandLine::addStoredSweepCommands() {
  CLI::App &Report = add(
      "report", "Print a stored sweep, and exit as sweep does",
      "report nightly --baseline nightly --format markdown",
      [this] { return reportSweep(); }, Formats::All);
  Report.add_option("SWEEP", Id, SweepHelp)
      ->required()
      ->transform(escapeIfBinary);
  addGateOptions(Report);

  CLI::App &Compare = add(
      "compare", "Say what is new, fixed and unchanged between two sweeps",
      "compare nightly~1 nightly", [this] { return reportSweep(); },
      Formats::All);
  Compare.add_option("OLD", Gate.Baseline, SweepHelp)->required();
  Compare.add_option("NEW", Id, "The newer sweep, named in the same way")
      ->required()
      ->transform(escapeIfBinary);
  addGateOptions(Compare, /*HasBaseline=*/false);

  CLI::App &Import = add(
      "import",
      "Merge the sweeps of other databases, then report and exit as sweep does",
      "import shard-*.db --db all.db", [this] { return importSweeps(); },
      Formats::All);
  Import
      .add_option("DATABASE", Databases,
                  "The databases to read; they are not changed")
      ->required();
  addGateOptions(Import);

  CLI::App &Triage = add(
      "triage", "Mark a group as known, because it is already reported",
      "triage 3f9c21ab --known https://github.com/llvm/llvm-project/issues/N",
      [this] { return triage(UI, Id, Url); });
  takeId(Triage, "GROUP");
  CLI::App &Choice = *Triage.add_option_group("Choice")->require_option(1);
  Choice.add_option("--known", Url, "The URL of the bug report")
      ->type_name("URL")
      ->transform(escapeIfBinary)
      ->check(notEmpty());
  Choice.add_flag("--reopen")->description("Remove that mark");
}

} // namespace passblame
