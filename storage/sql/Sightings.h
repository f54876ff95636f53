#ifndef PASSBLAME_STORAGE_SQL_SIGHTINGS_H
#define PASSBLAME_STORAGE_SQL_SIGHTINGS_H

#include "storage/sql/Sql.h"

namespace passblame {

/// Stores the findings of a finished job in the tables that queries search. A
/// sighting is a row that says "this job had this finding".
void indexFindings(Session &Sql, const std::string &JobId);

} // namespace passblame

#endif
