#include "storage/Reproducers.h"

#include "storage/Files.h"
#include "storage/sql/Sql.h"

namespace passblame {

absl::StatusOr<v1::Reproducer>
putReproducer(Database &Db, const v1::Finding &Finding, v1::Reproducer New) {
  New.set_finding_id(Finding.id());
  New.clear_commands();
  RETURN_IF_ERROR(claimFile(Db, New.input().sha256()).status());
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    execute(Sql, "REPLACE INTO reproducers VALUES (?, ?, ?, ?)",
            New.finding_id(), New.reduced(), New.input().sha256(), New);
  }));
  return New;
}

absl::StatusOr<v1::Reproducer>
getReproducer(Database &Db, const v1::Finding &Finding, bool IsReduced) {
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::Reproducer> {
    Query Row(
        Sql,
        "SELECT reproducer FROM reproducers WHERE finding = ? AND reduced = ?",
        Finding.id(), IsReduced);
    if (!Row.executeStep())
      return absl::NotFoundError("the finding has no such reproducer yet");
    v1::Reproducer Found;
    Row.parse("reproducer", Found);
    return Found;
  });
}

} // namespace passblame
