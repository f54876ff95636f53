// The values that fill a template.

#ifndef PASSBLAME_SERVER_WEB_VALUE_H
#define PASSBLAME_SERVER_WEB_VALUE_H

#include "support/text/Strings.h"

#include <algorithm>
#include <functional>

namespace passblame::web {

/// A text, a truth value, a list or an object. An empty text or list counts as
/// false.
class Value {
public:
  using Fields = std::initializer_list<std::pair<const char *, Value>>;

  /// An empty list.
  Value() = default;
  Value(const std::string &Text)
      : IsTrue(!Text.empty()), Text(escapeControls(Text)) {}
  Value(const char *Text) : Value(std::string(Text)) {}
  Value(bool Holds) : IsTrue(Holds) {}
  Value(std::integral auto Number) : Value(std::to_string(Number)) {}

  void append(Value Item) {
    IsTrue = true;
    Items.push_back(std::move(Item));
  }
  /// Adds or replaces a field.
  void set(const std::string &Name, Value Field) {
    IsTrue = true;
    if (auto Old = std::ranges::find(Names, Name); Old != Names.end()) {
      Members[Old - Names.begin()] = std::move(Field);
      return;
    }
    Names.push_back(Name);
    Members.push_back(std::move(Field));
  }

  bool isTrue() const { return IsTrue; }
  const std::string &text() const { return Text; }
  const std::vector<Value> &items() const { return Items; }
  /// Returns null if there is no such field.
  const Value *field(std::string_view Name) const {
    auto Found = std::ranges::find(Names, Name);
    return Found == Names.end() ? nullptr : &Members[Found - Names.begin()];
  }

private:
  bool IsTrue = false;
  std::string Text;
  std::vector<Value> Items;
  std::vector<std::string> Names;
  std::vector<Value> Members;
};

inline Value object(Value::Fields All) {
  Value Made;
  for (const auto &[Name, Field] : All)
    Made.set(Name, Field);
  return Made;
}

template <typename Range, typename Function = std::identity>
Value list(const Range &Items, Function View = {}) {
  Value All;
  for (const auto &Item : Items)
    All.append(Value(View(Item)));
  return All;
}

} // namespace passblame::web

#endif
