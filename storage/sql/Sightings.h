#ifndef PASSBLAME_STORAGE_SQL_SIGHTINGS_H
#define PASSBLAME_STORAGE_SQL_SIGHTINGS_H

#include "storage/sql/Sql.h"

namespace passblame {

/// Notes the findings of a finished job, and their groups.
void indexFindings(Session &Sql, const std::string &JobId);

} // namespace passblame

#endif
