#include "server/web/Template.h"

#include "support/Sha256.h"
#include "support/text/Views.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <map>
#include <ranges>

namespace passblame::web {

static const std::string &file(std::string_view Name) {
  static const std::map<std::string, std::string> All{
#include "server/web/templates.inc"
  };
  return All.at(std::string(Name));
}

/// Removes a section's content and its closing tag from \p Rest, and returns
/// that content. A section may contain another of the same name.
static std::string_view takeSection(std::string_view &Rest,
                                    std::string_view Name) {
  const std::string Ending = std::string(Name) + "}}";
  int Depth = 1;
  for (size_t At = Rest.find("{{"); At != Rest.npos;
       At = Rest.find("{{", At + 2)) {
    if (!Rest.substr(At + 3).starts_with(Ending))
      continue;
    char Sign = Rest[At + 2];
    Depth += (Sign == '#' || Sign == '^') - (Sign == '/');
    if (Depth == 0)
      return std::exchange(Rest, Rest.substr(At + 3 + Ending.size()))
          .substr(0, At);
  }
  throw std::logic_error("a template does not close " + std::string(Name));
}

namespace {

struct Renderer {
  void render(std::string_view Rest) {
    while (!Rest.empty()) {
      Html += before(Rest, "{{");
      Rest = after(Rest, "{{");
      std::string_view Tag = before(Rest, "}}");
      Rest = after(Rest, "}}");
      if (consume(Tag, "#"))
        renderSection(find(Tag), takeSection(Rest, Tag));
      else if (consume(Tag, "^"))
        renderSection(!find(Tag).isTrue(), takeSection(Rest, Tag));
      else if (consume(Tag, "> "))
        include(Tag == "body" ? Body : Tag);
      else if (!Tag.empty())
        Html += absl::StrReplaceAll(find(Tag).text(), {{"&", "&amp;"},
                                                       {"<", "&lt;"},
                                                       {">", "&gt;"},
                                                       {"\"", "&quot;"},
                                                       {"'", "&apos;"}});
    }
  }

  void renderSection(const Value &Subject, std::string_view Content) {
    for (const Value &Item : Subject.items())
      renderSection(Item, Content);
    if (!Subject.isTrue() || !Subject.items().empty())
      return;
    Scopes.push_back(&Subject);
    render(Content);
    Scopes.pop_back();
  }

  void include(std::string_view Name) {
    if (Name.ends_with(".html"))
      render(file(Name));
    else
      Html += file(Name);
  }

  const Value &find(std::string_view Path) const {
    static const Value Missing;
    if (Path == ".")
      return *Scopes.back();
    for (const Value *Found : Scopes | std::views::reverse) {
      for (std::string_view Rest = Path; Found && !Rest.empty();
           Rest = after(Rest, "."))
        Found = Found->field(before(Rest, "."));
      if (Found)
        return *Found;
    }
    return Missing;
  }

  const std::string Body;
  std::vector<const Value *> Scopes;
  std::string Html;
};

} // namespace

const std::string &contentSecurityPolicy() {
  auto Hash = [](const char *Name) {
    return absl::Base64Escape(Sha256().add(file(Name)).bytes());
  };
  static const std::string Policy = fmt::format(
      "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; "
      "img-src data:; form-action 'self'; base-uri 'none'",
      Hash("style.css"), Hash("copy.js"));
  return Policy;
}

std::string page(const std::string &Name, Value Model) {
  Model.set("policy", contentSecurityPolicy());
  Renderer Page{Name + ".html", {&Model}};
  Page.include("layout.html");
  return std::move(Page.Html);
}

} // namespace passblame::web
