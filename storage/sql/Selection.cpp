#include "storage/sql/Selection.h"

#include "storage/sql/FunctionNames.h"
#include "support/Findings.h"
#include "support/text/EnumNames.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

std::string inScope(int64_t Sweep, std::optional<uint32_t> Shard) {
  std::string Condition = fmt::format("sweep = {}", Sweep);
  if (Shard)
    Condition += fmt::format(" AND position % (SELECT shard_count FROM sweeps "
                             "WHERE sweeps.number = {}) = {}",
                             Sweep, *Shard);
  return Condition;
}

std::string Selection::bind(std::string Value) {
  Values.push_back(std::move(Value));
  return fmt::format("?{}", Values.size());
}

void Selection::require(const std::string &Condition) {
  Conditions += " AND (" + Condition + ")";
  IsTallied = false;
}

std::string Selection::requireEqual(const char *Column,
                                    const std::string &Value) {
  if (Value.empty())
    return Any;
  std::string Parameter = bind(Value);
  Conditions += fmt::format(" AND {} = {}", Column, Parameter);
  return Parameter;
}

Selection Selection::ofSweep(Session &Sql, int64_t Sweep,
                             std::optional<uint32_t> Shard) {
  Selection Result;
  Result.require(ofEntries(inScope(Sweep, Shard)));
  Result.Sweep = Sweep;
  Result.IsTallied =
      !Shard &&
      Query(Sql, "SELECT 1 FROM sweeps WHERE number = ? AND totals IS NOT NULL",
            Sweep)
          .executeStep();
  return Result;
}

void Selection::choosePass(Session &Sql, const std::string &Name) {
  if (Query(Sql, "SELECT 1 FROM sightings WHERE label = ?", Name).executeStep())
    require(fmt::format("name = {0} OR label = {0}", bind(Name)));
  else
    Pass = requireEqual("name", Name);
}

void Selection::chooseTarget(Session &Sql, const std::string &Prefix) {
  if (Prefix.empty())
    return;
  // No UTF-8 text has this byte.
  std::string End = Prefix + "\xFF";
  Query Range =
      queryRow(Sql,
               fmt::format("SELECT (SELECT min(target) {0}) AS least, "
                           "(SELECT max(target) {0}) AS most",
                           "FROM sightings WHERE target >= ?1 AND target < ?2"),
               Prefix, End);
  if (Range.text("least") == Range.text("most"))
    Target = requireEqual("target", std::max(Prefix, Range.text("least")));
  else
    require(
        fmt::format("target >= {} AND target < {}", bind(Prefix), bind(End)));
}

void Selection::chooseFunction(Session &Sql, const std::string &Name) {
  if (Name.empty())
    return;
  // A name such as operator* or f(char*) is no pattern.
  std::vector<std::string> Tests;
  if (Query(Sql, "SELECT 1 FROM function_names WHERE name = ?", Name)
          .executeStep())
    Tests.push_back("name = " + bind(Name));
  else
    for (const std::string &Glob : globsFor(Name))
      Tests.push_back("name GLOB " + bind(Glob));
  require(
      fmt::format("finding IN (SELECT finding FROM function_names WHERE {})",
                  fmt::join(Tests, " OR ")));
}

absl::StatusOr<Selection> Selection::of(Session &Sql,
                                        const v1::Filter &Wanted) {
  Selection Result;
  if (!Wanted.sweep().empty()) {
    ASSIGN_OR_RETURN(int64_t Sweep, findSweep(Sql, Wanted.sweep()));
    Result = ofSweep(Sql, Sweep);
  }
  if (!Wanted.group().empty()) {
    ASSIGN_OR_RETURN(int64_t Number, findRow(Sql, "group", Wanted.group()));
    Query Row = queryRow(Sql, "SELECT id FROM groups WHERE number = ?", Number);
    Result.Group = Result.requireEqual("grp", Row.text("id"));
  }
  Result.choosePass(Sql, Wanted.pass());
  Result.chooseTarget(Sql, Wanted.target());
  Result.Kind =
      Result.requireEqual("kind", Wanted.kind() ? spell(Wanted.kind()) : "");
  Result.Llvm = Result.requireEqual("llvm", Wanted.llvm());
  Result.chooseFunction(Sql, Wanted.function());
  for (const auto &[Name, Value] : Wanted.labels())
    Result.require(
        fmt::format("job IN (SELECT job FROM labels WHERE has_findings "
                    "AND labels.name = {} AND value = {})",
                    Result.bind(Name), Result.bind(Value)));
  if (Wanted.has_since())
    Result.require(fmt::format("time >= {}", microseconds(Wanted.since())));
  if (Wanted.has_until())
    Result.require(fmt::format("time < {}", microseconds(Wanted.until())));
  return Result;
}

Query Selection::prepare(Session &Sql, const std::string &Text) const {
  Query Result(Sql, Text);
  for (int Index = 0; const std::string &Value : Values)
    Result.bind(++Index, Value);
  return Result;
}

Query Selection::query(Session &Sql, const std::string &Text) const {
  return prepare(Sql, "WITH seen AS (SELECT * FROM sightings WHERE " +
                          Conditions + ") " + Text);
}

Query Selection::tallies(Session &Sql, Per Subject, int64_t Offset,
                         int64_t Limit) const {
  bool IsPerPass = Subject == Per::Pass;
  // A sweep's tallies are stored without filters, and a pass's without a group.
  bool IsStored = Sweep ? Values.empty() : !IsPerPass || Group == Any;
  std::string From = selectTallies(Subject, Conditions);
  if (IsTallied && IsStored) {
    const std::string &Only = IsPerPass ? Pass : Group;
    From = fmt::format(
        "SELECT * FROM tallies WHERE sweep = {} AND scope = {}{}", Sweep,
        scopeOf(IsPerPass ? "1" : "0", Target, Llvm, Kind,
                IsPerPass ? Any : Pass),
        Only == Any ? "" : " AND subject = " + Only);
  }
  return prepare(Sql, fmt::format("SELECT * FROM ({}) ORDER BY weight DESC, "
                                  "subject LIMIT {} OFFSET {}",
                                  From, Limit, Offset));
}

absl::StatusOr<v1::Group> readGroup(Session &Sql, Query &Tally) {
  v1::Group Group;
  Group.set_id(Tally.text("subject"));
  Group.set_count(Tally.number("count"));
  Group.set_modules(Tally.number("modules"));
  for (const std::string &Target : Tally.list("targets"))
    Group.add_targets(Target);
  for (const std::string &Llvm : Tally.list("llvms"))
    Group.add_llvms(Llvm);

  Query Row = queryRow(Sql, "SELECT * FROM groups WHERE id = ?", Group.id());
  Group.set_symptom(Row.text("symptom"));
  *Group.mutable_first_seen() = Row.time("first_seen");
  *Group.mutable_last_seen() = Row.time("last_seen");
  Group.set_url(Row.text("url"));
  Group.set_known(!Group.url().empty());

  // This column ends in the ID of a finding and the number of its job.
  std::vector<std::string> Key = absl::StrSplit(Tally.text("example"), ' ');
  ASSIGN_OR_RETURN(*Group.mutable_example(),
                   readFinding(Sql, Key.end()[-2], std::stoll(Key.back())));
  v1::Finding &Example = *Group.mutable_example()->mutable_finding();
  Example.clear_diff();
  Example.clear_output_diff();
  clearWholeDiffs(Example);
  Example.clear_history();
  return Group;
}

absl::StatusOr<std::vector<v1::Group>> Selection::groups(Session &Sql) const {
  std::vector<v1::Group> All;
  for (Query Rows = tallies(Sql, Per::Group); Rows.executeStep();) {
    ASSIGN_OR_RETURN(All.emplace_back(), readGroup(Sql, Rows));
  }
  return All;
}

} // namespace passblame
