// The table `function_names` has each name by which a person may look for a
// finding: for its function and for those that it affects, the name in the IR
// and the demangled name, with and without its types.

#ifndef PASSBLAME_STORAGE_SQL_FUNCTIONNAMES_H
#define PASSBLAME_STORAGE_SQL_FUNCTIONNAMES_H

#include "proto/report.pb.h"
#include "storage/sql/Sql.h"

namespace passblame {

/// \p Finding has to be stored already.
void addFunctionNames(Session &Sql, const v1::Finding &Finding);
/// Fills the table for a database that did not have it.
void addAllFunctionNames(Session &Sql);

/// Returns the patterns of SQLite's GLOB that \p Text may stand for, if it is
/// no whole name.
std::vector<std::string> globsFor(const std::string &Text);

} // namespace passblame

#endif
