#include "storage/Groups.h"

#include "storage/sql/Pager.h"
#include "storage/sql/Selection.h"
#include "support/text/EnumNames.h"

namespace passblame {

absl::StatusOr<v1::GroupList> listGroups(Database &Db, const v1::Page &Page,
                                         const v1::Filter &Wanted) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::Offset));
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::GroupList> {
    ASSIGN_OR_RETURN(Selection Chosen, Selection::of(Sql, Wanted));
    Query Rows =
        Chosen.tallies(Sql, Per::Group, Paging.start(), Paging.rowLimit());
    v1::GroupList List;
    while (Paging.next(Rows, List.groups())) {
      ASSIGN_OR_RETURN(*List.add_groups(), readGroup(Sql, Rows));
    }
    List.set_next_page_token(Paging.nextToken());
    return List;
  });
}

absl::StatusOr<v1::Group> getGroup(Database &Db, const std::string &Id) {
  v1::Filter Wanted;
  Wanted.set_group(Id);
  ASSIGN_OR_RETURN(v1::GroupList Found, listGroups(Db, {}, Wanted));
  if (Id.empty() || Found.groups().empty())
    return absl::NotFoundError("no group has the ID '" + Id + "'");
  return Found.groups(0);
}

absl::StatusOr<v1::PassRanking> rankPasses(Database &Db, const v1::Page &Page,
                                           const v1::Filter &Wanted) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::Offset));
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::PassRanking> {
    ASSIGN_OR_RETURN(Selection Chosen, Selection::of(Sql, Wanted));
    Query Rows =
        Chosen.tallies(Sql, Per::Pass, Paging.start(), Paging.rowLimit());
    v1::PassRanking Ranking;
    while (Paging.next(Rows, Ranking.passes())) {
      v1::PassRanking::Row &Row = *Ranking.add_passes();
      Row.set_pass(Rows.text("subject"));
      Row.set_count(Rows.number("count"));
      Row.set_modules(Rows.number("modules"));
      Row.set_groups(Rows.number("groups"));
      *Row.mutable_last_seen() = Rows.time("latest");
      Row.set_losses(Rows.number("losses"));
      for (const std::string &Kind : Rows.list("kinds"))
        Row.add_kinds(named<v1::FindingKind>(Kind));
    }
    Ranking.set_next_page_token(Paging.nextToken());
    return Ranking;
  });
}

absl::StatusOr<KnownGroups> findKnownGroups(Database &Db) {
  return Db.read([&](Session &Sql) {
    KnownGroups Known;
    for (Query Rows(Sql, "SELECT id, url FROM groups WHERE url != ''");
         Rows.executeStep();)
      Known[Rows.text("id")] = Rows.text("url");
    return Known;
  });
}

absl::StatusOr<v1::Group> triage(Database &Db, const std::string &Id,
                                 const std::string &Url) {
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    ASSIGN_OR_RETURN(int64_t Number, findRow(Sql, "group", Id));
    execute(Sql, "UPDATE groups SET url = ? WHERE number = ?", Url, Number);
    return absl::OkStatus();
  }));
  return getGroup(Db, Id);
}

} // namespace passblame
