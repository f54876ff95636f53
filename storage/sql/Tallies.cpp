#include "storage/sql/Tallies.h"

#include <fmt/ranges.h>

namespace passblame {

// A facet is a number whose bits say what a tally is restricted to: 1 a target,
// 2 an LLVM, 4 a kind, 8 a pass. With bit 16 the tally's subject is a pass, and
// without it a group.
static constexpr int PerPass = 16, Facets = 24;

std::string scopeOf(const std::string &IsPerPass, const std::string &Target,
                    const std::string &Llvm, const std::string &Kind,
                    const std::string &Pass) {
  return fmt::format("json_array({}, {}, {}, {}, {})", IsPerPass, Target, Llvm,
                     Kind, Pass);
}

static std::string scopeOf(const std::string &Facet) {
  auto If = [&](int Bit, const char *Column) {
    return fmt::format("iif(({}) & {}, {}, NULL)", Facet, Bit, Column);
  };
  return scopeOf("(" + Facet + ") >= 16", If(1, "target"), If(2, "llvm"),
                 If(4, "kind"), If(8, "name"));
}

/// Selects each finding once for a path and an LLVM, however often it was seen.
static std::string selectDistinct(const std::string &Condition) {
  // The + keeps SQLite to the index that serves the condition.
  return "SELECT grp, name, kind, target, llvm, path, losses, max(time) AS "
         "time, min(example) AS example FROM sightings WHERE " +
         Condition + " GROUP BY +finding, path, llvm";
}

static std::string selectTallies(int Facet, const std::string &From) {
  return fmt::format(
      "SELECT {} AS scope, {} AS subject, count(*) AS count, "
      "count(DISTINCT path) AS modules, count(DISTINCT grp) AS groups, "
      "sum(losses) AS losses, sum({}) AS weight, max(time) AS latest, "
      "min(example) AS example, group_concat(DISTINCT target) AS targets, "
      "group_concat(DISTINCT llvm) AS llvms, "
      "group_concat(DISTINCT kind) AS kinds FROM ({}) GROUP BY scope, subject",
      scopeOf(std::to_string(Facet)), Facet & PerPass ? "name" : "grp",
      Facet & PerPass ? "max(losses, 1)" : "1", From);
}

std::string selectTallies(Per Subject, const std::string &Condition) {
  return selectTallies(Subject == Per::Pass ? PerPass : 0,
                       selectDistinct(Condition));
}

void tallySighting(Session &Sql, int64_t Number) {
  auto AddToList = [](const char *List) {
    return fmt::format(
        "{0} = iif(instr(',' || {0} || ',', ',' || excluded.{0} || ','), {0}, "
        "{0} || ',' || excluded.{0})",
        List);
  };
  static const std::string Text = fmt::format(
      R"sql(
    WITH facets (facet) AS (VALUES (0) UNION ALL
      SELECT facet + 1 FROM facets WHERE facet + 1 < {}),
    this AS MATERIALIZED (SELECT *, NOT EXISTS (
      SELECT 1 FROM sightings AS old WHERE old.number < ?1 AND
        (old.finding, +old.path, +old.llvm) = (new.finding, new.path, new.llvm)
      ) AS is_new FROM sightings AS new WHERE number = ?1)
    INSERT INTO tallies SELECT 0, {}, iif(facet & 16, name, grp), is_new,
      is_new AND NOT EXISTS (
        SELECT 1 FROM sightings AS old WHERE old.number < ?1
        AND old.path = this.path
        AND iif(facet & 16, old.name = this.name, old.grp = this.grp)
        AND (NOT facet & 1 OR old.target = this.target)
        AND (NOT facet & 2 OR old.llvm = this.llvm)
        AND (NOT facet & 4 OR old.kind = this.kind)
        AND (NOT facet & 8 OR old.name = this.name)),
      NOT EXISTS (SELECT 1 FROM tallies WHERE sweep = 0 AND subject = grp
                  AND scope = {}),
      is_new * losses, is_new * iif(facet & 16, max(losses, 1), 1),
      time, example, target, llvm, kind FROM this, facets WHERE TRUE
    ON CONFLICT DO UPDATE SET count = count + excluded.count,
      modules = modules + excluded.modules, groups = groups + excluded.groups,
      losses = losses + excluded.losses, weight = weight + excluded.weight,
      latest = max(latest, excluded.latest),
      example = min(example, excluded.example), {}, {}, {})sql",
      Facets, scopeOf("facet"), scopeOf("iif(facet & 16, facet - 8, facet)"),
      AddToList("targets"), AddToList("llvms"), AddToList("kinds"));
  execute(Sql, Text, Number);
}

std::string ofEntries(const std::string &Condition) {
  // The first two terms pick the index.
  return "job IN (SELECT job FROM entries WHERE verdict != 'clean' AND "
         "verdict = 'finding' AND " +
         Condition + ")";
}

void tallySweep(Session &Sql, int64_t Sweep) {
  for (Per Subject : {Per::Group, Per::Pass})
    execute(Sql,
            fmt::format("REPLACE INTO tallies SELECT ?, * FROM ({})",
                        selectTallies(Subject, ofEntries(fmt::format(
                                                   "sweep = {}", Sweep)))),
            Sweep);
}

FreshTallies recountWithout(Session &Sql, const std::vector<int64_t> &Jobs) {
  std::vector<std::string> Selects(Facets);
  for (int Facet = 0; Facet < Facets; ++Facet)
    Selects[Facet] = selectTallies(Facet, "SELECT * FROM once");
  Query Rows(
      Sql,
      fmt::format("WITH once AS MATERIALIZED ({}) {}",
                  selectDistinct("job NOT IN (SELECT value FROM json_each(?))"),
                  fmt::join(Selects, " UNION ALL ")),
      Jobs);
  FreshTallies Fresh;
  while (Rows.executeStep()) {
    std::vector<std::string> &Row = Fresh.Rows.emplace_back();
    for (int Column = 0; Column < Rows.getColumnCount(); ++Column)
      Row.push_back(Rows.getColumn(Column).getString());
  }
  Fresh.LastSighting =
      Sql.execAndGet("SELECT max(number) FROM sightings").getInt64();
  return Fresh;
}

void replaceTallies(Session &Sql, const FreshTallies &Fresh) {
  Sql.exec("DELETE FROM tallies WHERE sweep = 0");
  for (const std::vector<std::string> &Row : Fresh.Rows) {
    Query Insert(Sql, "INSERT INTO tallies "
                      "VALUES (0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (int Column = 0; const std::string &Value : Row)
      Insert.bind(++Column, Value);
    Insert.exec();
  }
  for (Query Later(Sql,
                   "SELECT number FROM sightings WHERE number > ? "
                   "ORDER BY number",
                   Fresh.LastSighting);
       Later.executeStep();)
    tallySighting(Sql, Later.number("number"));
}

std::set<int64_t> exampleJobs(Session &Sql) {
  std::set<int64_t> Jobs;
  for (Query Rows(Sql, "SELECT example FROM tallies WHERE sweep = 0");
       Rows.executeStep();) {
    std::string Example = Rows.text("example");
    Jobs.insert(std::stoll(Example.substr(Example.rfind(' '))));
  }
  return Jobs;
}

} // namespace passblame
