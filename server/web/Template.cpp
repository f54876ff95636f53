#include "server/web/Template.h"

#include "support/Sha256.h"

#include <fmt/format.h>
#include <map>

namespace passblame::web {

static const std::map<std::string, std::string> &files() {
  static const std::map<std::string, std::string> All{
#include "server/web/templates.inc"
  };
  return All;
}

Value object(Value::Fields All) {
  Value Made;
  static_cast<Value::Base &>(Made) = Value::Base();
  for (const auto &[Name, Field] : All)
    Made.set(Name, Field);
  return Made;
}

const std::string &contentSecurityPolicy() {
  auto Hash = [](const char *Name) {
    return absl::Base64Escape(
        absl::HexStringToBytes(Sha256().add(files().at(Name)).hex()));
  };
  static const std::string Policy = fmt::format(
      "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; "
      "img-src data:; form-action 'self'; base-uri 'none'",
      Hash("style.css"), Hash("copy.js"));
  return Policy;
}

std::string page(const std::string &Name, Value Model) {
  for (const auto &[File, Text] : files())
    Model.set(File.substr(0, File.find('.')) + "-file", Text);
  Model.set("body-file", files().at(Name + ".html"));
  Model.set("policy", contentSecurityPolicy());
  kainjow::mustache::mustache Layout(files().at("layout.html"));
  std::string Html = Layout.render(Model);
  if (!Layout.is_valid())
    throw std::logic_error(Name + ".html: " + Layout.error_message());
  return Html;
}

} // namespace passblame::web
