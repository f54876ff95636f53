#include "storage/sql/SweepRows.h"

#include "storage/sql/Selection.h"
#include "support/text/EnumNames.h"

#include <algorithm>

namespace passblame {

v1::Totals countEntries(Session &Sql, int64_t Sweep,
                        std::optional<uint32_t> Shard) {
  Query Row = queryRow(
      Sql, "SELECT sum(variant = 0) AS inputs, count(*) AS entries, "
           "sum(verdict = 'clean') AS clean, "
           "sum(verdict = 'finding') AS finding, "
           "sum(verdict = 'invalid-input') AS invalid_input, "
           "sum(verdict = 'inconclusive') AS inconclusive, "
           "sum(verdict = 'usage-error') AS usage_error, "
           "sum(verdict = 'skipped') AS skipped, sum(cached) AS cached "
           "FROM entries LEFT JOIN jobs ON job = number WHERE " +
               inScope(Sweep, Shard));
  v1::Totals Totals;
  for (int I = 0; I < Row.getColumnCount(); ++I)
    Totals.GetReflection()->SetUInt32(
        &Totals, Totals.GetDescriptor()->FindFieldByName(Row.getColumnName(I)),
        Row.getColumn(I).getUInt());
  return Totals;
}

v1::Sweep readSweep(const Database &Db, Session &Sql, int64_t Number) {
  Query Row = queryRow(
      Sql,
      "SELECT id, definition, totals, accepted FROM sweeps WHERE number = ?",
      Number);
  v1::Sweep Sweep;
  Row.parse("definition", Sweep);
  Sweep.set_id(Row.text("id"));
  Sweep.set_accepted(Row.number("accepted"));
  if (Row.isColumnNull("totals"))
    *Sweep.mutable_totals() = countEntries(Sql, Number, std::nullopt);
  else
    Row.parse("totals", *Sweep.mutable_totals());

  // Of the attempts at one shard, the first in this order counts.
  Query Attempts(
      Sql,
      "SELECT id, position, state, owner FROM shards WHERE sweep = ? "
      "ORDER BY position, state = 'incomplete', number DESC",
      Number);
  bool IsHeld = false;
  while (Attempts.executeStep()) {
    if (Attempts.number("position") == HoldPosition) {
      IsHeld |= Db.isAlive(Attempts.number("owner"));
      continue;
    }
    if (!Sweep.shards().empty() &&
        Sweep.shards().rbegin()->index() == Attempts.number("position"))
      continue;
    v1::Shard &Shard = *Sweep.add_shards();
    Shard.set_index(Attempts.number("position"));
    Shard.set_id(Attempts.text("id"));
    Shard.set_state(named<v1::SweepState>(Attempts.text("state")));
    if (Shard.state() == v1::SWEEP_STATE_RUNNING &&
        !Db.isAlive(Attempts.number("owner")))
      Shard.set_state(v1::SWEEP_STATE_INCOMPLETE);
  }
  auto Count = [&](v1::SweepState State) {
    return std::ranges::count(Sweep.shards(), State, &v1::Shard::state);
  };
  if (Count(v1::SWEEP_STATE_COMPLETE) == Sweep.shard_count())
    Sweep.set_state(v1::SWEEP_STATE_COMPLETE);
  else if (IsHeld || Count(v1::SWEEP_STATE_RUNNING) > 0)
    Sweep.set_state(v1::SWEEP_STATE_RUNNING);
  else
    Sweep.set_state(v1::SWEEP_STATE_INCOMPLETE);
  return Sweep;
}

} // namespace passblame
