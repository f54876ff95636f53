// Renders the files in templates/. Values are always escaped, and no C++ writes
// HTML. No template library is both in Debian 12 and in conda-forge, so this
// reads a small part of Mustache itself:
//
//   {{a.b}}            the text of a field, looked up from the inside out
//   {{#a}}...{{/a}}    once for each item of a list, or once for a true value
//   {{^a}}...{{/a}}    once if the value is false or missing
//   {{> a.html}}       another file; one that is no HTML stays as it is

#ifndef PASSBLAME_SERVER_WEB_TEMPLATE_H
#define PASSBLAME_SERVER_WEB_TEMPLATE_H

#include "server/web/Value.h"

namespace passblame::web {

/// Renders a whole page: layout.html, with \p Name.html in the place of "body".
std::string page(const std::string &Name, Value Model);

/// The policy allows the style sheet and the script of the layout, and nothing
/// else.
const std::string &contentSecurityPolicy();

} // namespace passblame::web

#endif
