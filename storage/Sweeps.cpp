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

static void addSweep(Session &Sql, v1::Sweep Planned, Attempt &Current) {
  Current.SweepId = randomId();
  if (!Planned.has_created_at())
    *Planned.mutable_created_at() = timestamp(nowInMicroseconds());
  Planned.clear_shards();
  Planned.clear_totals();
  execute(Sql,
          "INSERT INTO sweeps (id, name, plan, shard_count, definition) "
          "VALUES (?, ?, ?, ?, ?)",
          Current.SweepId, Planned.name(), Planned.plan(),
          Planned.shard_count(), Planned);
  Current.Sweep = Sql.getLastInsertRowid();
}

static void markRunning(Session &Sql, const Attempt &Current, int64_t Position,
                        const Lock &Owner, const std::string &Baseline) {
  execute(Sql,
          "INSERT INTO shards "
          "(id, sweep, position, state, owner, started_at, baseline) "
          "VALUES (?1, ?2, ?3, 'running', ?4, ?5, ?6) ON CONFLICT (id) DO "
          "UPDATE SET state = 'running', owner = ?4, started_at = ?5, "
          "baseline = ?6",
          Current.Shard.id(), Current.Sweep, Position, Owner.id(),
          nowInMicroseconds(), Baseline);
}

static bool fits(const v1::Sweep &Stored, const v1::Sweep &Planned) {
  return Stored.inputs() == Planned.inputs() &&
         Stored.shard_count() == Planned.shard_count();
}

absl::StatusOr<Attempt> beginShard(Database &Db, const v1::Sweep &Planned,
                                   const v1::Shard &Shard,
                                   const std::string &Baseline) {
  Attempt Current{.Shard = Shard};
  ASSIGN_OR_RETURN(Current.Owner, Db.newOwner());
  Current.Shard.set_state(v1::SWEEP_STATE_RUNNING);
  if (Shard.id().empty())
    Current.Shard.set_id(randomId());
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    // Prefer the sweep that has this very shard, then the newest of this plan.
    Query Earlier(Sql,
                  "SELECT sweep, TRUE AS same, 0 AS age FROM shards "
                  "WHERE id = ?1 UNION ALL SELECT number, FALSE, number "
                  "FROM sweeps WHERE plan = ?2 ORDER BY same DESC, age DESC",
                  Shard.id(), Planned.plan());
    if (Earlier.executeStep()) {
      v1::Sweep Sweep = readSweep(Db, Sql, Earlier.number("sweep"));
      std::optional<v1::Shard> Last = findShard(Sweep, Shard.index());
      bool NeedsShard = !Last || Last->state() == v1::SWEEP_STATE_INCOMPLETE;
      if (fits(Sweep, Planned) && (NeedsShard || Earlier.number("same"))) {
        Current.Sweep = Earlier.number("sweep");
        Current.SweepId = Sweep.id();
        Current.Resumes = Last.has_value();
      }
      if (Current.Sweep && !NeedsShard) {
        Current.Shard.set_state(v1::SWEEP_STATE_COMPLETE);
        return;
      }
    }
    if (!Current.Sweep)
      addSweep(Sql, Planned, Current);
    markRunning(Sql, Current, Shard.index(), *Current.Owner, Baseline);
  }));
  return Current;
}

absl::StatusOr<Attempt> holdSweep(Database &Db, const v1::Sweep &Planned,
                                  const std::string &Baseline) {
  Attempt Hold;
  ASSIGN_OR_RETURN(Hold.Owner, Db.newOwner());
  Hold.Shard.set_id(randomId());
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    Query Newest(
        Sql, "SELECT number FROM sweeps WHERE plan = ? ORDER BY number DESC",
        Planned.plan());
    v1::Sweep Sweep;
    if (Newest.executeStep())
      Sweep = readSweep(Db, Sql, Newest.number("number"));
    if (fits(Sweep, Planned) && Sweep.state() != v1::SWEEP_STATE_COMPLETE) {
      Hold.Sweep = Newest.number("number");
      Hold.SweepId = Sweep.id();
    } else {
      addSweep(Sql, Planned, Hold);
    }
    markRunning(Sql, Hold, HoldPosition, *Hold.Owner, Baseline);
  }));
  return Hold;
}

absl::Status releaseSweep(Database &Db, const Attempt &Hold) {
  return Db.write([&](Session &Sql) {
    execute(Sql, "DELETE FROM shards WHERE id = ?", Hold.Shard.id());
  });
}

absl::Status storeEntries(Database &Db, const Attempt &Current,
                          const v1::EntryList &Input) {
  return Db.write([&](Session &Sql) {
    execute(Sql, "DELETE FROM entries WHERE sweep = ? AND position = ?",
            Current.Sweep, Input.entries(0).position());
    for (int Variant = 0; const v1::Entry &Entry : Input.entries()) {
      if (Entry.has_job())
        addFinishedJob(Sql, Entry.job());
      execute(Sql,
              "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, "
              "(SELECT number FROM jobs WHERE id = ?), '', ?)",
              Current.Sweep, Entry.position(), Variant++, Entry.path(),
              Entry.command(), spell(Entry.verdict()), Entry.reason(),
              Entry.subject(), Entry.key(), Entry.job().id(),
              Entry.coverage() ? spell(Entry.coverage()) : "");
    }
  });
}

absl::Status endShard(Database &Db, const Attempt &Current, bool IsComplete) {
  return Db.write([&](Session &Sql) {
    execute(Sql, "UPDATE shards SET state = ? WHERE id = ?",
            IsComplete ? "complete" : "incomplete", Current.Shard.id());
    v1::Sweep Sweep = readSweep(Db, Sql, Current.Sweep);
    if (Sweep.state() != v1::SWEEP_STATE_COMPLETE)
      return absl::OkStatus();
    execute(Sql, "UPDATE sweeps SET totals = ? WHERE number = ?",
            Sweep.totals(), Current.Sweep);
    tallySweep(Sql, Current.Sweep);
    return acceptIfItPasses(Sql, Current.Sweep, {});
  });
}

absl::Status recordGate(Database &Db, const v1::SweepQuery &Wanted) {
  return Db.write([&](Session &Sql) {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Wanted.sweep()));
    return acceptIfItPasses(Sql, Number, Wanted);
  });
}

} // namespace passblame
