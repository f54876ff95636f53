// The pages that are lists. Each has a form with its filters, and pages.

#ifndef PASSBLAME_SERVER_WEB_LISTS_H
#define PASSBLAME_SERVER_WEB_LISTS_H

#include "server/web/Filters.h"
#include "storage/Database.h"

namespace passblame::web {

enum class List { Passes, Groups, Findings, Sweeps, Jobs, Unchecked };

struct ListView {
  Value Model;
  /// After a mistake in its filters, the list has its form and no rows.
  absl::Status Mistake;
};

/// \p Owner is the pass whose groups are listed, the group whose findings are,
/// or the sweep whose entries are. It is empty for a list of all.
absl::StatusOr<ListView> listView(Database &Db, List Kind,
                                  const std::string &Owner,
                                  const Parameters &Params);

} // namespace passblame::web

#endif
