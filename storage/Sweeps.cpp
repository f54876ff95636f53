#include "storage/Sweeps.h"

#include "storage/sql/Baselines.h"
#include "storage/sql/SweepRows.h"
#include "storage/sql/Tallies.h"
#include "support/text/EnumNames.h"

#include <algorithm>

namespace passblame {

static std::optional<v1::Shard> findShard(const v1::Sweep &Sweep,
                                          uint32_t Index) {
  auto Found = std::ranges::find(Sweep.shards(), Index, &v1::Shard::index);
  return Found == Sweep.shards().end() ? std::nullopt : std::optional(*Found);
}

static void addSweep(Session &Sql, v1::Sweep Planned, Attempt &Try) {
  Try.SweepId = randomId();
  if (!Planned.has_created_at())
    *Planned.mutable_created_at() = timestamp(nowInMicroseconds());
  Planned.clear_shards();
  Planned.clear_totals();
  Query(Sql,
        "INSERT INTO sweeps (id, name, plan, shard_count, definition) "
        "VALUES (?, ?, ?, ?, ?)",
        Try.SweepId, Planned.name(), Planned.plan(), Planned.shard_count(),
        Planned)
      .exec();
  Try.Sweep = Sql.getLastInsertRowid();
}

absl::StatusOr<Attempt> beginShard(Database &Db, const v1::Sweep &Planned,
                                   const v1::Shard &Shard,
                                   const std::string &Baseline) {
  Attempt Try{.Shard = Shard};
  ASSIGN_OR_RETURN(Try.Owner, Db.newOwner());
  Try.Shard.set_state(v1::SWEEP_STATE_RUNNING);
  if (Shard.id().empty())
    Try.Shard.set_id(randomId());
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    Query Earlier(Sql,
                  "SELECT sweep, TRUE AS same, 0 AS age FROM shards "
                  "WHERE id = ?1 UNION ALL SELECT number, FALSE, number "
                  "FROM sweeps WHERE plan = ?2 ORDER BY same DESC, age DESC",
                  Shard.id(), Planned.plan());
    if (Earlier.executeStep()) {
      v1::Sweep Sweep = readSweep(Db, Sql, Earlier.number("sweep"));
      std::optional<v1::Shard> Last = findShard(Sweep, Shard.index());
      bool IsOpen = !Last || Last->state() == v1::SWEEP_STATE_INCOMPLETE;
      bool Fits = Sweep.inputs() == Planned.inputs() &&
                  Sweep.shard_count() == Planned.shard_count();
      if (Fits && (IsOpen || Earlier.number("same"))) {
        Try.Sweep = Earlier.number("sweep");
        Try.SweepId = Sweep.id();
        Try.Resumes = Last.has_value();
      }
      if (Try.Sweep && !IsOpen) {
        Try.Shard.set_state(v1::SWEEP_STATE_COMPLETE);
        return absl::OkStatus();
      }
    }
    if (!Try.Sweep)
      addSweep(Sql, Planned, Try);
    Query(Sql,
          "INSERT INTO shards "
          "(id, sweep, position, state, owner, started_at, baseline) "
          "VALUES (?1, ?2, ?3, 'running', ?4, ?5, ?6) ON CONFLICT (id) DO "
          "UPDATE SET state = 'running', owner = ?4, started_at = ?5, "
          "baseline = ?6",
          Try.Shard.id(), Try.Sweep, Shard.index(), Try.Owner->id(),
          nowInMicroseconds(), Baseline)
        .exec();
    return absl::OkStatus();
  }));
  return Try;
}

absl::Status storeEntries(Database &Db, const Attempt &Try,
                          const v1::EntryList &Input) {
  return Db.write([&](Session &Sql) {
    Query(Sql, "DELETE FROM entries WHERE sweep = ? AND position = ?",
          Try.Sweep, Input.entries(0).position())
        .exec();
    for (int Variant = 0; const v1::Entry &Entry : Input.entries()) {
      if (Entry.has_job())
        addFinishedJob(Sql, Entry.job());
      Query(Sql,
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, "
            "(SELECT number FROM jobs WHERE id = ?), '')",
            Try.Sweep, Entry.position(), Variant++, Entry.path(),
            Entry.command(), spell(Entry.verdict()), Entry.reason(),
            Entry.subject(), Entry.key(), Entry.job().id())
          .exec();
    }
    return absl::OkStatus();
  });
}

absl::Status endShard(Database &Db, const Attempt &Try, bool IsComplete) {
  return Db.write([&](Session &Sql) {
    Query(Sql, "UPDATE shards SET state = ? WHERE id = ?",
          IsComplete ? "complete" : "incomplete", Try.Shard.id())
        .exec();
    v1::Sweep Sweep = readSweep(Db, Sql, Try.Sweep);
    if (Sweep.state() != v1::SWEEP_STATE_COMPLETE)
      return absl::OkStatus();
    Query(Sql, "UPDATE sweeps SET totals = ? WHERE number = ?", Sweep.totals(),
          Try.Sweep)
        .exec();
    tallySweep(Sql, Try.Sweep);
    return acceptIfItPasses(Sql, Try.Sweep, {});
  });
}

absl::Status recordGate(Database &Db, const v1::SweepQuery &Asked) {
  return Db.write([&](Session &Sql) {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Asked.sweep()));
    return acceptIfItPasses(Sql, Number, Asked);
  });
}

} // namespace passblame
