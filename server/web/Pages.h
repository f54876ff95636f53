// What the web server answers, apart from HTTP.

#ifndef PASSBLAME_SERVER_WEB_PAGES_H
#define PASSBLAME_SERVER_WEB_PAGES_H

#include "storage/Database.h"

#include <map>

namespace passblame::web {

/// The query of a URL.
using Parameters = std::map<std::string, std::string>;

/// Returns the HTML for \p Path.
absl::StatusOr<std::string> servePage(Database &Db, const std::string &Path,
                                      const Parameters &Params);

std::string errorPage(const absl::Status &Failure);

} // namespace passblame::web

#endif
