#include "storage/Selection.h"

#include "proto/Names.h"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <fmt/format.h>

namespace passblame {

std::string inScope(int64_t Sweep, std::optional<uint32_t> Shard) {
  std::string Condition = fmt::format("sweep = {}", Sweep);
  if (Shard)
    Condition += fmt::format(" AND position % (SELECT shard_count FROM sweeps "
                             "WHERE sweeps.number = {}) = {}",
                             Sweep, *Shard);
  return Condition;
}

void Selection::require(const std::string &Condition, std::string Value) {
  if (Condition.find('$') != std::string::npos)
    Values.push_back(std::move(Value));
  Conditions += fmt::format(
      " AND ({})", absl::StrReplaceAll(
                       Condition, {{"$", fmt::format("?{}", Values.size())}}));
}

Selection Selection::ofSweep(int64_t Sweep, std::optional<uint32_t> Shard) {
  Selection Made;
  Made.require("sightings.job IN (SELECT job FROM entries WHERE " +
               inScope(Sweep, Shard) + ")");
  return Made;
}

absl::StatusOr<Selection> Selection::of(SQLite::Database &Sql,
                                        const v1::Filter &Wanted) {
  Selection Made;
  if (!Wanted.sweep().empty()) {
    ASSIGN_OR_RETURN(int64_t Sweep, findSweep(Sql, Wanted.sweep()));
    Made = ofSweep(Sweep, std::nullopt);
  }
  if (!Wanted.group().empty()) {
    ASSIGN_OR_RETURN(int64_t Group, findRow(Sql, "group", Wanted.group()));
    Made.require(fmt::format("findings.grp = {}", Group));
  }
  for (const auto &[Condition, Value] :
       {std::pair{"pass = $ OR pass_label = $", Wanted.pass()},
        {"kind = $", Wanted.kind() ? spell(Wanted.kind()) : ""},
        {"substr(target, 1, length($)) = $", Wanted.target()},
        {"llvm = $", Wanted.llvm()},
        {"$ IN (function, demangled) OR function GLOB $ OR demangled GLOB $ "
         "OR demangled GLOB $ || '(*'",
         Wanted.function()}})
    if (!Value.empty())
      Made.require(Condition, Value);
  for (const auto &[Name, Value] : Wanted.labels())
    Made.require("EXISTS (SELECT 1 FROM labels WHERE labels.job = jobs.number "
                 "AND name || '=' || value = $)",
                 fmt::format("{}={}", Name, Value));
  if (Wanted.has_since())
    Made.require(
        fmt::format("jobs.created_at >= {}", microseconds(Wanted.since())));
  if (Wanted.has_until())
    Made.require(
        fmt::format("jobs.created_at < {}", microseconds(Wanted.until())));
  return Made;
}

Query Selection::query(SQLite::Database &Sql, const std::string &Text) const {
  Query Made(
      Sql,
      fmt::format(
          "WITH seen AS (SELECT findings.number, findings.id, grp, kind, pass, "
          "pass_label, target, losses, sightings.job, path, llvm, size, "
          "jobs.created_at AS time FROM sightings "
          "JOIN findings ON finding = findings.number "
          "JOIN jobs ON sightings.job = jobs.number "
          "JOIN files ON module = sha256 WHERE {}) {}",
          Conditions, Text));
  for (int Index = 0; const std::string &Value : Values)
    Made.bind(++Index, Value);
  return Made;
}

absl::StatusOr<std::vector<v1::Group>>
Selection::groups(SQLite::Database &Sql, int64_t Offset, int64_t Limit) const {
  // Beside a lone min(), SQLite takes a bare column from the row that has it.
  Query Rows = query(
      Sql, fmt::format(
               "SELECT groups.id, symptom, first_seen, last_seen, url, "
               "count(DISTINCT seen.id || path) AS count, "
               "count(DISTINCT path) AS modules, "
               "group_concat(DISTINCT target) AS targets, "
               "group_concat(DISTINCT llvm) AS llvms, "
               "min(printf('%012d', size) || path || ' ' || seen.id), "
               "seen.id AS example, job FROM seen JOIN groups ON grp = "
               "groups.number "
               "GROUP BY grp ORDER BY count DESC, groups.id LIMIT {} OFFSET {}",
               Limit, Offset));
  std::vector<v1::Group> All;
  while (Rows.executeStep()) {
    v1::Group &Group = All.emplace_back();
    Group.set_id(Rows.text("id"));
    Group.set_symptom(Rows.text("symptom"));
    Group.set_count(Rows.number("count"));
    Group.set_modules(Rows.number("modules"));
    for (auto [Column, List] : {std::pair{"targets", Group.mutable_targets()},
                                {"llvms", Group.mutable_llvms()}}) {
      std::vector<std::string> Names = Rows.list(Column);
      List->Assign(Names.begin(), Names.end());
    }
    *Group.mutable_first_seen() = Rows.time("first_seen");
    *Group.mutable_last_seen() = Rows.time("last_seen");
    Group.set_url(Rows.text("url"));
    Group.set_known(!Group.url().empty());
    ASSIGN_OR_RETURN(
        *Group.mutable_example(),
        readFinding(Sql, Rows.text("example"), Rows.number("job")));
    Group.mutable_example()->mutable_finding()->clear_diff();
    Group.mutable_example()->mutable_finding()->clear_output_diff();
  }
  return All;
}

} // namespace passblame
