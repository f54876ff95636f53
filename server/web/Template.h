// The files in templates/, and the values that fill them. Values are always
// escaped, and no C++ writes HTML.

#ifndef PASSBLAME_SERVER_WEB_TEMPLATE_H
#define PASSBLAME_SERVER_WEB_TEMPLATE_H

#include "support/text/Strings.h"

#include <kainjow/mustache.hpp>

namespace passblame::web {

/// An empty text or list counts as false in a template.
struct Value : kainjow::mustache::data {
  using Base = kainjow::mustache::data;
  using Fields = std::initializer_list<std::pair<const char *, Value>>;

  /// An empty list.
  Value() : Base(type::list) {}
  Value(const std::string &Text)
      : Base(Text.empty() ? Base(false) : Base(escapeControls(Text))) {}
  Value(const char *Text) : Value(std::string(Text)) {}
  Value(bool Holds) : Base(Holds) {}
  Value(std::integral auto Number) : Value(std::to_string(Number)) {}
};

Value object(Value::Fields All);

template <typename Range, typename Function = std::identity>
Value list(const Range &Items, Function View = {}) {
  Value All;
  for (const auto &Item : Items)
    All.push_back(Value(View(Item)));
  return All;
}

/// Renders a whole page: layout.html around \p Name.html.
std::string page(const std::string &Name, Value Model);

/// The policy allows the style sheet and the script of the layout, and nothing
/// else.
const std::string &contentSecurityPolicy();

} // namespace passblame::web

#endif
