#include "client/sweep/Import.h"

#include "client/sweep/Conclude.h"
#include "server/DatabasePath.h"
#include "server/Server.h"
#include "support/DatabaseFiles.h"
#include "support/process/Scratch.h"
#include "support/text/EnumNames.h"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;

static absl::Status copyFiles(Connection &From, Connection &To,
                              const v1::Job &Job) {
  v1::FileList Wanted;
  *Wanted.mutable_files() = Job.request().side_files();
  *Wanted.add_files() = Job.request().module();
  if (Job.report().has_output())
    *Wanted.add_files() = Job.report().output();
  ASSIGN_OR_RETURN(v1::FileList Missing, To.findMissing(Wanted));
  for (v1::File &File : *Missing.mutable_files()) {
    ASSIGN_OR_RETURN(std::string Content, From.download(File));
    RETURN_IF_ERROR(To.provide(File, Content));
  }
  return absl::OkStatus();
}

/// Returns the ID of the sweep that the shard has become a part of.
static absl::StatusOr<std::string> importShard(Connection &From, Connection &To,
                                               const v1::Sweep &Sweep,
                                               const v1::Shard &Shard) {
  v1::SweepStart Start;
  *Start.mutable_sweep() = Sweep;
  *Start.mutable_shard() = Shard;
  v1::ListEntriesRequest Wanted;
  Wanted.set_sweep(Sweep.id());
  Wanted.set_shard(Shard.index());
  Wanted.mutable_page()->set_size(1);
  Wanted.mutable_page()->set_token("0");
  auto NextInput = [&]() -> absl::StatusOr<v1::EntryList> {
    if (Wanted.page().token().empty())
      return v1::EntryList();
    ASSIGN_OR_RETURN(v1::EntryList Input, From.listEntries(Wanted));
    Wanted.mutable_page()->set_token(Input.next_page_token());
    for (const v1::Entry &Entry : Input.entries())
      if (Entry.has_job())
        RETURN_IF_ERROR(copyFiles(From, To, Entry.job()));
    return Input;
  };
  return To.runSweep(Start, NextInput,
                     [](const auto &) { return !wasInterrupted(); });
}

/// Opening a database migrates it and writes beside it, and its WAL needs a
/// local file system. So this opens a copy.
static absl::StatusOr<Connection> openCopy(const std::string &Path,
                                           const Scratch &Folder) {
  std::string Copy = Folder.path() / "db";
  RETURN_IF_ERROR(Server::copyDatabase(Path, Copy));
  absl::StatusOr<Connection> Opened = Connection::open({.Database = Copy});
  if (!Opened.ok())
    return absl::FailedPreconditionError(
        absl::StrReplaceAll(Opened.status().message(), {{Copy, Path}}));
  return Opened;
}

absl::StatusOr<std::vector<v1::Sweep>> importDatabase(Connection &To,
                                                      const std::string &Path) {
  Scratch Folder;
  ASSIGN_OR_RETURN(Connection From, openCopy(Path, Folder));
  std::vector<v1::Sweep> Sweeps;
  v1::ListSweepsRequest Wanted;
  do {
    ASSIGN_OR_RETURN(v1::SweepList Page, From.listSweeps(Wanted));
    Sweeps.insert(Sweeps.end(), Page.sweeps().begin(), Page.sweeps().end());
    Wanted.mutable_page()->set_token(Page.next_page_token());
  } while (!Wanted.page().token().empty());
  if (Sweeps.empty())
    return absl::FailedPreconditionError(Path + " holds no sweep");

  std::ranges::reverse(Sweeps);
  for (v1::Sweep &Sweep : Sweeps) {
    std::string Id;
    for (const v1::Shard &Shard : Sweep.shards()) {
      ASSIGN_OR_RETURN(Id, importShard(From, To, Sweep, Shard));
    }
    Sweep.set_id(Id);
  }
  return Sweeps;
}

/// A glob such as *.db often takes it in.
static bool isDestination(const Console &User, const std::string &Path) {
  fs::path Own = User.Where.Database;
  if (Own.empty())
    Own = defaultDatabase().value_or("");
  std::error_code Missing;
  return User.server().empty() && fs::equivalent(Path, Own, Missing);
}

/// A glob such as shard-* takes in the files beside each database.
static bool isBesideAnother(const std::string &Path,
                            const std::vector<std::string> &All) {
  std::string Database = withoutDatabaseSuffix(Path);
  return Database != Path && !Path.ends_with("-backup") &&
         std::ranges::count(All, Database);
}

Exit importSweeps(Console &User, const std::vector<std::string> &Databases,
                  const GateOptions &Gate) {
  ASSIGN_OR_RETURN(v1::SweepQuery Query, queryFor(Gate));
  ASSIGN_OR_RETURN(Connection * To, User.serviceForWork());
  catchInterruptions();
  std::vector<std::string> Ids;
  for (const std::string &Path : Databases) {
    if (isDestination(User, Path) || isBesideAnother(Path, Databases))
      continue;
    ASSIGN_OR_RETURN(std::vector<v1::Sweep> Sweeps, importDatabase(*To, Path));
    for (const v1::Sweep &Sweep : Sweeps)
      if (!std::ranges::count(Ids, Sweep.id()))
        Ids.push_back(Sweep.id());
  }

  if (Ids.empty())
    return absl::InvalidArgumentError(
        Databases[0] + " is the database that is imported into; name others");

  // Of several sweeps, the one that fares worst stands for all.
  v1::SweepReport Shown;
  std::vector<std::string> Lines;
  for (const std::string &Id : Ids) {
    Query.set_sweep(Id);
    ASSIGN_OR_RETURN(v1::SweepReport Report, To->getSweep(Query));
    Lines.push_back(fmt::format("{} ({})", Id, spell(Report.sweep().state())));
    if (Report.gate() == v1::VERDICT_FINDING ||
        Shown.gate() <= v1::VERDICT_CLEAN)
      Shown = std::move(Report);
  }
  if (Ids.size() > 1)
    Shown.add_notes(fmt::format(
        "the databases hold {} sweeps: {}; shards merge only if they have the "
        "same name, labels, options and inputs",
        Ids.size(), fmt::join(Lines, ", ")));
  return conclude(User, Shown);
}

} // namespace passblame
