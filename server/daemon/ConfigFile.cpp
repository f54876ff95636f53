#include "server/daemon/ConfigFile.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

namespace passblame {

void ConfigFile::fail(unsigned Line, const std::string &Cause) const {
  throw CLI::ConfigError(
      fmt::format("line {} of the config file {} is not a whole NAME = VALUE, "
                  "in UTF-8, with "
                  "text in quotes, and ended by LF or CRLF ({})",
                  Line, Option.as<std::string>(), Cause));
}

/// Returns \p Value as it would stand on the command line. A fraction has no
/// such form, as 22.10 may be the name of a toolchain.
static std::optional<std::string> toArgument(const toml::node &Value) {
  if (const auto *Number = Value.as_integer())
    return std::to_string(Number->get());
  if (const auto *Flag = Value.as_boolean())
    return Flag->get() ? "true" : "false";
  return Value.value<std::string>();
}

std::vector<CLI::ConfigItem> ConfigFile::from_config(std::istream &In) const {
  toml::table Table;
  try {
    // toml++ would seek in a stream, which a pipe does not allow.
    Table = toml::parse(std::string(std::istreambuf_iterator<char>(In), {}));
  } catch (const toml::parse_error &Error) {
    // toml++ quotes the file after ", saw" or after a colon.
    std::string Cause(Error.description());
    RE2::Replace(&Cause, RE2("(?s)(, saw |: ').*", RE2::Latin1), "");
    fail(Error.source().begin.line, Cause);
  }

  std::vector<CLI::ConfigItem> Items;
  for (const auto &[Name, Node] : Table) {
    unsigned Line = Name.source().begin.line;
    if (Node.is_array() && Node.as_array()->empty())
      fail(Line, "the list is empty, so leave the option out");
    CLI::ConfigItem &Item = Items.emplace_back();
    Item.name = Name.str();
    for (const toml::node &Value :
         Node.is_array() ? *Node.as_array() : toml::array(Node)) {
      std::optional<std::string> Argument = toArgument(Value);
      if (!Argument)
        fail(
            Line,
            "a value is text, a whole number, true, false, or a list of those");
      Item.inputs.push_back(*Argument);
    }
  }
  return Items;
}

} // namespace passblame
