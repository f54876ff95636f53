// What the web server answers, apart from HTTP and files.

#ifndef PASSBLAME_SERVER_WEB_PAGES_H
#define PASSBLAME_SERVER_WEB_PAGES_H

#include "server/web/Filters.h"
#include "server/web/Site.h"

namespace passblame::web {

struct HtmlPage {
  std::string Html;
  /// What is wrong with the request, if the page is about that.
  absl::Status Mistake;
};

HtmlPage servePage(const Site &From, const std::string &Path,
                   const Parameters &Params);

std::string errorPage(const Site &From, const absl::Status &Failure);

} // namespace passblame::web

#endif
