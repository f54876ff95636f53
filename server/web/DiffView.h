#ifndef PASSBLAME_SERVER_WEB_DIFFVIEW_H
#define PASSBLAME_SERVER_WEB_DIFFVIEW_H

#include "server/web/Value.h"

namespace passblame::web {

/// Returns the rows that finding.html shows for a unified diff of IR, machine
/// IR or assembly.
Value sideBySide(const std::string &Unified);

} // namespace passblame::web

#endif
