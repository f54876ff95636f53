#include "client/sweep/Import.h"

#include "support/process/Interruption.h"
#include "support/process/Scratch.h"
#include "support/text/EnumNames.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

/// Returns the ID of the sweep that the shard has become a part of.
static absl::StatusOr<std::string> importShard(Connection &From,
                                               Connection &Service,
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
        RETURN_IF_ERROR(Service.copyFiles(Entry.job(), From));
    return Input;
  };
  return Service.runSweep(Start, NextInput,
                          [](const auto &) { return !wasInterrupted(); });
}

absl::StatusOr<std::vector<v1::Sweep>> importDatabase(Connection &Service,
                                                      const std::string &Path) {
  Scratch Folder;
  ASSIGN_OR_RETURN(Connection From,
                   Connection::openCopy(Path, Folder.path() / "db"));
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
      ASSIGN_OR_RETURN(Id, importShard(From, Service, Sweep, Shard));
    }
    Sweep.set_id(Id);
  }
  return Sweeps;
}

absl::StatusOr<v1::SweepReport>
reportOnWorst(Connection &Service, v1::SweepQuery Query,
              const std::vector<std::string> &Ids) {
  v1::SweepReport Shown;
  std::vector<std::string> Lines;
  for (const std::string &Id : Ids) {
    Query.set_sweep(Id);
    ASSIGN_OR_RETURN(v1::SweepReport Report, Service.getSweep(Query));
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
  return Shown;
}

} // namespace passblame
