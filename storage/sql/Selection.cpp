#include "storage/sql/Selection.h"

#include "support/text/EnumNames.h"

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

std::string Selection::bind(std::string Value) {
  Values.push_back(std::move(Value));
  return fmt::format("?{}", Values.size());
}

void Selection::require(const std::string &Condition) {
  Conditions += " AND (" + Condition + ")";
  IsTallied = false;
}

std::string Selection::pin(const char *Column, const std::string &Value) {
  if (Value.empty())
    return Any;
  std::string Parameter = bind(Value);
  Conditions += fmt::format(" AND {} = {}", Column, Parameter);
  return Parameter;
}

Selection Selection::ofSweep(Session &Sql, int64_t Sweep,
                             std::optional<uint32_t> Shard) {
  Selection Made;
  Made.require(ofEntries(inScope(Sweep, Shard)));
  Made.Sweep = Sweep;
  Made.IsTallied =
      !Shard &&
      Query(Sql, "SELECT 1 FROM sweeps WHERE number = ? AND totals IS NOT NULL",
            Sweep)
          .executeStep();
  return Made;
}

void Selection::choosePass(Session &Sql, const std::string &Name) {
  if (Query(Sql, "SELECT 1 FROM sightings WHERE label = ?", Name).executeStep())
    require(fmt::format("name = {0} OR label = {0}", bind(Name)));
  else
    Pass = pin("name", Name);
}

void Selection::chooseTarget(Session &Sql, const std::string &Start) {
  if (Start.empty())
    return;
  // No UTF-8 text has this byte.
  std::string End = Start + "\xFF";
  Query Range(Sql,
              fmt::format("SELECT (SELECT min(target) {0}) AS least, "
                          "(SELECT max(target) {0}) AS most",
                          "FROM sightings WHERE target >= ?1 AND target < ?2"),
              Start, End);
  Range.executeStep();
  if (Range.text("least") == Range.text("most"))
    Target = pin("target", std::max(Start, Range.text("least")));
  else
    require(
        fmt::format("target >= {} AND target < {}", bind(Start), bind(End)));
}

absl::StatusOr<Selection> Selection::of(Session &Sql,
                                        const v1::Filter &Wanted) {
  Selection Made;
  if (!Wanted.sweep().empty()) {
    ASSIGN_OR_RETURN(int64_t Sweep, findSweep(Sql, Wanted.sweep()));
    Made = ofSweep(Sql, Sweep);
  }
  if (!Wanted.group().empty()) {
    ASSIGN_OR_RETURN(int64_t Number, findRow(Sql, "group", Wanted.group()));
    Query Row(Sql, "SELECT id FROM groups WHERE number = ?", Number);
    Row.executeStep();
    Made.Group = Made.pin("grp", Row.text("id"));
  }
  Made.choosePass(Sql, Wanted.pass());
  Made.chooseTarget(Sql, Wanted.target());
  Made.Kind = Made.pin("kind", Wanted.kind() ? spell(Wanted.kind()) : "");
  Made.Llvm = Made.pin("llvm", Wanted.llvm());
  if (const std::string &Glob = Wanted.function(); !Glob.empty())
    Made.require(fmt::format(
        "finding IN (SELECT number FROM findings WHERE function = {0} OR "
        "demangled = {0} OR function GLOB {0} OR demangled GLOB {0} OR "
        "demangled GLOB {1})",
        Made.bind(Glob), Made.bind(Glob + "(*")));
  for (const auto &[Name, Value] : Wanted.labels())
    Made.require(
        fmt::format("job IN (SELECT job FROM labels WHERE has_findings "
                    "AND labels.name = {} AND value = {})",
                    Made.bind(Name), Made.bind(Value)));
  if (Wanted.has_since())
    Made.require(fmt::format("time >= {}", microseconds(Wanted.since())));
  if (Wanted.has_until())
    Made.require(fmt::format("time < {}", microseconds(Wanted.until())));
  return Made;
}

Query Selection::prepare(Session &Sql, const std::string &Text) const {
  Query Made(Sql, Text);
  for (int Index = 0; const std::string &Value : Values)
    Made.bind(++Index, Value);
  return Made;
}

Query Selection::query(Session &Sql, const std::string &Text) const {
  return prepare(Sql, "WITH seen AS (SELECT * FROM sightings WHERE " +
                          Conditions + ") " + Text);
}

Query Selection::tallies(Session &Sql, Per Subject, int64_t Offset,
                         int64_t Limit) const {
  bool IsPerPass = Subject == Per::Pass;
  std::string From = sumUp(Subject, Conditions);
  if (IsTallied && (Sweep ? Values.empty() : !IsPerPass || Group == Any)) {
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

absl::StatusOr<std::vector<v1::Group>>
Selection::groups(Session &Sql, int64_t Offset, int64_t Limit) const {
  std::vector<v1::Group> All;
  for (Query Rows = tallies(Sql, Per::Group, Offset, Limit);
       Rows.executeStep();) {
    v1::Group &Group = All.emplace_back();
    Group.set_id(Rows.text("subject"));
    Group.set_count(Rows.number("count"));
    Group.set_modules(Rows.number("modules"));
    for (auto [Column, List] : {std::pair{"targets", Group.mutable_targets()},
                                {"llvms", Group.mutable_llvms()}}) {
      std::vector<std::string> Names = Rows.list(Column);
      List->Assign(Names.begin(), Names.end());
    }
    Query Own(Sql, "SELECT * FROM groups WHERE id = ?", Group.id());
    Own.executeStep();
    Group.set_symptom(Own.text("symptom"));
    *Group.mutable_first_seen() = Own.time("first_seen");
    *Group.mutable_last_seen() = Own.time("last_seen");
    Group.set_url(Own.text("url"));
    Group.set_known(!Group.url().empty());
    std::vector<std::string> Key = absl::StrSplit(Rows.text("example"), ' ');
    ASSIGN_OR_RETURN(*Group.mutable_example(),
                     readFinding(Sql, Key.end()[-2], std::stoll(Key.back())));
    v1::Finding &Example = *Group.mutable_example()->mutable_finding();
    Example.clear_diff();
    Example.clear_output_diff();
    Example.clear_history();
  }
  return All;
}

} // namespace passblame
