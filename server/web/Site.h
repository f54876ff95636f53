#ifndef PASSBLAME_SERVER_WEB_SITE_H
#define PASSBLAME_SERVER_WEB_SITE_H

#include "server/Workers.h"
#include "storage/Database.h"

namespace passblame::web {

/// What the pages are made from.
struct Site {
  Database &Db;
  Workers &Toolchains;
  /// The path of the overview, as a browser sees it. It ends in a slash.
  std::string Root;
};

} // namespace passblame::web

#endif
