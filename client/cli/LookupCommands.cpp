// The commands that look at what is stored.

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"
#include "client/render/Lists.h"
#include "client/render/Sweep.h"
#include "server/Server.h"
#include "support/Address.h"
#include "support/process/Interruption.h"

#include <csignal>
#include <fmt/format.h>
#include <thread>

namespace passblame {

template <typename Message>
static Exit print(Console &UI, const absl::StatusOr<Message> &Result) {
  RETURN_IF_ERROR(Result.status());
  UI.print(*Result, render);
  return ExitClean;
}

static Exit waitForJob(Console &UI, const std::string &Id) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(v1::Job Job, Service->getJob(Id));
  ASSIGN_OR_RETURN(Job, UI.await(Job, /*OwnsIt=*/false));
  return UI.printResult(Job.report());
}

static Exit cancelJob(Console &UI, const std::string &Id) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(v1::Job Job, Service->cancel(Id));
  UI.print<v1::Job>(Job, [](const v1::Job &Now, const TextStyle &) {
    return "job " + Now.id() +
           (Now.state() == v1::JOB_STATE_CANCELLED ? " is cancelled\n"
                                                   : " had already finished\n");
  });
  return ExitClean;
}

static Exit show(Console &UI, const std::string &Id) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  absl::StatusOr<v1::Job> Job = Service->getJob(Id);
  absl::StatusOr<v1::Sighting> Seen = Service->getFinding(Id);
  if (absl::IsNotFound(Job.status()) && absl::IsNotFound(Seen.status())) {
    if (auto Group = Service->getGroup(Id); !absl::IsNotFound(Group.status()))
      return print(UI, Group);
    return absl::NotFoundError(
        "no job, finding or group has the ID '" + Id +
        "'; `passblame findings` lists those stored here");
  }
  if (Job.ok() && Seen.ok())
    return absl::InvalidArgumentError("the ID '" + Id +
                                      "' is ambiguous: it starts " + Job->id() +
                                      " and " + Seen->finding().id());
  if (absl::IsNotFound(Job.status()) ||
      (Job.ok() && !absl::IsNotFound(Seen.status())))
    return print(UI, Seen);
  return print(UI, Job);
}

/// Prints what the call \p List answers to \p Query.
template <typename Call, typename Message>
static Exit list(Console &UI, Call List, const Message &Query) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  return print(UI, (Service->*List)(Query));
}

static Exit listSweeps(Console &UI, const v1::Page &Page) {
  v1::ListSweepsRequest Wanted;
  *Wanted.mutable_page() = Page;
  return list(UI, &Connection::listSweeps, Wanted);
}

static Exit listToolchains(Console &UI) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  return print(UI, Service->listToolchains());
}

static Exit servePages(Console &UI, const std::string &Address) {
  if (!UI.server().empty())
    return absl::InvalidArgumentError(
        "a daemon serves its own pages, with passblamed --http; to serve a "
        "database of yours, name it with --db");
  if (!isLoopback(Address))
    return absl::InvalidArgumentError(
        "--http takes a loopback HOST:PORT; to serve other machines, use "
        "passblamed");
  signal(SIGPIPE, SIG_IGN);
  catchInterruptions();
  ASSIGN_OR_RETURN(
      std::unique_ptr<Server> Running,
      Server::start({.Database = UI.Where.Database,
                     .Http = Address,
                     .NeedsDatabase = !UI.Where.Database.empty()}));
  fmt::print(stderr, "serving {} until Ctrl-C\n", Running->pages());
  while (!wasInterrupted())
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return ExitClean;
}

void CommandLine::addPageOptions(CLI::App &Command) {
  v1::Page &Page = *Listing.mutable_page();
  Command
      .add_option_function<unsigned>(
          "--limit", [&Page](unsigned Size) { Page.set_size(Size); },
          "Rows on a page (default: 50)")
      ->type_name("N")
      ->check(CLI::Range(1, 1000).description(""));
  Command
      .add_option("--page", *Page.mutable_token(),
                  "The token printed at the end of the previous page")
      ->type_name("TOKEN");
}

void CommandLine::addFilterOptions(CLI::App &Command) {
  v1::Filter &Wanted = *Listing.mutable_filter();
  for (auto [Name, Field, Type, Help] :
       {std::tuple{
            "--pass", Wanted.mutable_pass(), "PASS",
            "The pass's name or label, such as instcombine or InstCombinePass"},
        {"--target", Wanted.mutable_target(), "TRIPLE",
         "The target triple, or a prefix of it"},
        {"--llvm", Wanted.mutable_llvm(), "NAME", "The toolchain"},
        {"--function", Wanted.mutable_function(), "GLOB",
         "The function's name, mangled or not"},
        {"--sweep", Wanted.mutable_sweep(), "SWEEP", SweepHelp},
        {"--group", Wanted.mutable_group(), "GROUP",
         "The group's ID, or a prefix of it"}})
    Command.add_option(Name, *Field, Help)
        ->type_name(Type)
        ->transform(escapeIfBinary);
  Command
      .add_option_function<std::string>(
          "--kind",
          [&Wanted](const std::string &Name) {
            Wanted.set_kind(named<v1::FindingKind>(Name));
          },
          "The kind of finding")
      ->check(oneOf<v1::FindingKind>());
  addLabelOption(Command, "A label that the job or its sweep has");
  for (bool IsEnd : {false, true}) {
    const char *Name = IsEnd ? "--until" : "--since";
    Command
        .add_option_function<std::string>(
            Name,
            [&Wanted, Name, IsEnd](const std::string &Text) {
              *(IsEnd ? Wanted.mutable_until() : Wanted.mutable_since()) =
                  parseDate(Name, Text, IsEnd);
            },
            "A date, a time, or an age such as 7d")
        ->type_name("DATE");
  }
  addPageOptions(Command);
}

void CommandLine::addLookupCommands() {
  takeId(add("show", "Print a stored job, finding or group", "show 7f3a91c2",
             [this] { return show(UI, Id); }));
  addPageOptions(add("sweeps", "List the sweeps, newest first", "sweeps",
                     [this] { return listSweeps(UI, Listing.page()); }));
  addFilterOptions(add("groups", "List the groups of findings, largest first",
                       "groups --sweep nightly --kind crash", [this] {
                         return list(UI, &Connection::listGroups, Listing);
                       }));
  addFilterOptions(add(
      "passes", "Rank the failing passes", "passes --target aarch64 --since 7d",
      [this] { return list(UI, &Connection::rankPasses, Listing); }));
  addFilterOptions(
      add("findings", "List the stored findings, newest first",
          "findings --pass instcombine --label commit=5be2",
          [this] { return list(UI, &Connection::listFindings, Listing); }));
  addPageOptions(
      add("jobs", "List the jobs, newest first", "jobs --format json",
          [this] { return list(UI, &Connection::listJobs, Listing.page()); }));
  takeId(add(
      "wait", "Wait for a job, then print its report and exit as check does",
      "wait \"$(passblame check --no-wait in.ll)\"",
      [this] { return waitForJob(UI, Id); }, Formats::All));
  takeId(add("cancel", "Cancel a queued or running job", "cancel 5be2",
             [this] { return cancelJob(UI, Id); }));
  add("toolchains", "List the LLVMs that --llvm can name", "toolchains",
      [this] { return listToolchains(UI); });
  add("web", "Serve the database's pages to your browser",
      "web --db results.db", [this] { return servePages(UI, Http); })
      .add_option("--http", Http, "A loopback HOST:PORT")
      ->type_name("ADDRESS")
      ->capture_default_str();
}

} // namespace passblame
