// The commands that look at what is stored.

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"

namespace passblame {

void CommandLine::addPageOptions(CLI::App &Command) {
  v1::Page &Page = *Listing.mutable_page();
  Command
      .add_option_function<unsigned>(
          "--limit", [&Page](unsigned Size) { Page.set_size(Size); },
          "Entries on a page (default: 50)")
      ->type_name("N")
      ->check(CLI::Range(1, 1000).description(""));
  Command
      .add_option("--page", *Page.mutable_token(),
                  "The token that the previous page ends with")
      ->type_name("TOKEN");
}

void CommandLine::addFilterOptions(CLI::App &Command) {
  v1::Filter &Wanted = *Listing.mutable_filter();
  for (auto [Name, Field, Type, Help] :
       {std::tuple{"--pass", Wanted.mutable_pass(), "PASS",
                   "Its name or its label"},
        {"--target", Wanted.mutable_target(), "TRIPLE",
         "The start of it will do"},
        {"--llvm", Wanted.mutable_llvm(), "NAME", "The toolchain"},
        {"--function", Wanted.mutable_function(), "GLOB", "Mangled or not"},
        {"--sweep", Wanted.mutable_sweep(), "SWEEP", SweepHelp},
        {"--group", Wanted.mutable_group(), "GROUP",
         "The start of its ID will do"}})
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
            "A day, a time, or an age such as 7d")
        ->type_name("DATE");
  }
  addPageOptions(Command);
}

void CommandLine::addLookupCommands() {
  takeId(add("show", "Print a stored job, finding or group", "show 7f3a91c2",
             [this] { return show(User, Id); }));
  addPageOptions(add("sweeps", "List the sweeps, newest first", "sweeps",
                     [this] { return listSweeps(User, Listing.page()); }));
  addFilterOptions(add("groups", "List the groups of findings, largest first",
                       "groups --sweep nightly --kind crash",
                       [this] { return listGroups(User, Listing); }));
  addFilterOptions(add("passes", "Rank the failing passes",
                       "passes --target aarch64 --since 7d",
                       [this] { return rankPasses(User, Listing); }));
  addFilterOptions(add("findings", "List the stored findings, newest first",
                       "findings --pass instcombine --label commit=5be2",
                       [this] { return listFindings(User, Listing); }));
  addPageOptions(add("jobs", "List the jobs, newest first",
                     "jobs --format json",
                     [this] { return listJobs(User, Listing.page()); }));
  takeId(add(
      "wait", "Wait for a job, and answer as check does",
      "wait \"$(passblame check --no-wait in.ll)\"",
      [this] { return waitForJob(User, Id); }, Formats::All));
  takeId(add("cancel", "Cancel a queued or running job", "cancel 5be2",
             [this] { return cancelJob(User, Id); }));
  add("toolchains", "List the LLVMs that --llvm can name", "toolchains",
      [this] { return listToolchains(User); });
  add("web", "Serve the database's pages to your browser",
      "web --db results.db", [this] { return servePages(User, Http); })
      .add_option("--http", Http, "A loopback HOST:PORT")
      ->type_name("ADDRESS")
      ->capture_default_str();
}

} // namespace passblame
