#include "storage/Reproducers.h"

#include "storage/Files.h"
#include "storage/Queries.h"
#include "storage/sql/Sql.h"

namespace passblame {

absl::StatusOr<v1::Reproducer> putReproducer(Database &Db, v1::Reproducer New) {
  ASSIGN_OR_RETURN(v1::Sighting Seen, getFinding(Db, New.finding_id()));
  New.set_finding_id(Seen.finding().id());
  New.clear_commands();
  RETURN_IF_ERROR(claimFile(Db, New.input().sha256()).status());
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    Query(Sql, "REPLACE INTO reproducers VALUES (?, ?, ?, ?)", New.finding_id(),
          New.reduced(), New.input().sha256(), New)
        .exec();
    return absl::OkStatus();
  }));
  return New;
}

absl::StatusOr<v1::Reproducer>
getReproducer(Database &Db, const std::string &FindingId, bool IsReduced) {
  ASSIGN_OR_RETURN(v1::Sighting Seen, getFinding(Db, FindingId));
  v1::Reproducer Found;
  RETURN_IF_ERROR(Db.read([&](Session &Sql) {
    Query Row(
        Sql,
        "SELECT reproducer FROM reproducers WHERE finding = ? AND reduced = ?",
        Seen.finding().id(), IsReduced);
    if (!Row.executeStep())
      return absl::NotFoundError("the finding has no such reproducer yet");
    Row.parse("reproducer", Found);
    return absl::OkStatus();
  }));
  return Found;
}

} // namespace passblame
