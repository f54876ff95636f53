#include "storage/StoredSettings.h"

#include "storage/sql/Sql.h"

namespace passblame {

absl::StatusOr<std::string> readSetting(Database &Db, const std::string &Name) {
  return Db.read([&](Session &Sql) {
    Query Row(Sql, "SELECT value FROM settings WHERE name = ?", Name);
    return Row.executeStep() ? Row.text("value") : "";
  });
}

absl::Status writeSetting(Database &Db, const std::string &Name,
                          const std::string &Value) {
  return Db.write([&](Session &Sql) {
    execute(Sql, "INSERT OR REPLACE INTO settings VALUES (?, ?)", Name, Value);
  });
}

} // namespace passblame
