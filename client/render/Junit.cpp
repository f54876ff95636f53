#include "client/render/CiFormats.h"
#include "client/render/Report.h"
#include "client/render/Sweep.h"
#include "support/text/EnumNames.h"
#include "support/text/SweepPhrases.h"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

namespace passblame {
namespace {

/// Each entry is a test case, which fails only if it would fail the build.
class Suite {
public:
  Suite(const v1::SweepReport &Report, const TextStyle &Style)
      : Report(Report), Style(Style),
        Cases(Document.append_child("testsuites").append_child("testsuite")) {
    set(Cases, "name", join({"passblame", Report.sweep().name()}, " "));
  }

  void add(const v1::Report &Result) {
    std::string Path = Result.path().empty() ? "passblame" : Result.path();
    pugi::xml_node Case = addCase(
        Path, join({Result.command().empty() ? "check" : Result.command(),
                    Result.llvm().empty() ? "" : "LLVM " + Result.llvm()}));
    set(Case, "file", Path);
    if (Result.verdict() == v1::VERDICT_CLEAN)
      return;
    auto Failing = std::ranges::find_if(Result.findings(), [&](auto &Finding) {
      return failsGate(Result, groupOf(Finding, Report), Report);
    });
    if (Failing != Result.findings().end())
      return mark(Case, "failure", headline(*Failing), spell(Failing->kind()),
                  render(Result, Style) + Report.advice());
    if (!Result.findings().empty())
      return mark(Case, "skipped",
                  describeChange(groupOf(Result.findings(0), Report)) + ": " +
                      headline(Result.findings(0)));
    if (isNoLongerChecked(Result, Report))
      return mark(Case, "error",
                  "no longer checked: " +
                      Result.error().substr(0, Result.error().find('\n')),
                  spell(Result.verdict()),
                  Result.error() + "\n" + Report.advice());
    if (Result.verdict() == v1::VERDICT_SKIPPED || Report.has_baseline() ||
        Report.gate() == v1::VERDICT_CLEAN)
      return mark(Case, "skipped", "not checked: " + Result.error());
    mark(Case, "error", Result.error().substr(0, Result.error().find('\n')),
         spell(Result.verdict()), Result.error());
  }

  std::string finish() {
    if (!Report.error().empty())
      mark(addCase("passblame", "the whole sweep"), "error", Report.error(),
           spell(Report.verdict()));
    for (pugi::xml_node Node : {Cases, Cases.parent()})
      for (auto [Attribute, Element] : {std::pair{"tests", "testcase"},
                                        {"failures", "failure"},
                                        {"errors", "error"},
                                        {"skipped", "skipped"}})
        Node.append_attribute(Attribute) = Counts[Element];
    std::ostringstream Text;
    Document.save(Text, "  ");
    return Text.str();
  }

private:
  /// XML cannot hold control characters or these two, even as references.
  std::string legal(const std::string &Text) const {
    return absl::StrReplaceAll(Style.plain(Text),
                               {{"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}});
  }

  void set(pugi::xml_node Node, const char *Name, const std::string &Value) {
    Node.append_attribute(Name) = legal(Value).c_str();
  }

  pugi::xml_node addCase(const std::string &Class, const std::string &Name) {
    ++Counts["testcase"];
    if (Class != LastClass)
      Names.clear();
    LastClass = Class;
    // CI servers keep only one of the cases that share a name.
    int Repeat = Names[Name]++;
    pugi::xml_node Case = Cases.append_child("testcase");
    set(Case, "classname", Class);
    set(Case, "name", Repeat ? Name + " #" + std::to_string(Repeat + 1) : Name);
    return Case;
  }

  void mark(pugi::xml_node Case, const char *As, const std::string &Message,
            const std::string &Type = "", const std::string &Text = "") {
    ++Counts[As];
    pugi::xml_node Mark = Case.append_child(As);
    set(Mark, "message", Message);
    if (!Type.empty())
      set(Mark, "type", Type);
    if (!Text.empty())
      Mark.text() = legal(Text).c_str();
  }

  const v1::SweepReport &Report;
  const TextStyle &Style;
  pugi::xml_document Document;
  pugi::xml_node Cases;
  std::map<std::string, int> Counts, Names;
  std::string LastClass;
};

} // namespace

absl::StatusOr<std::string> junit(const v1::SweepReport &Report,
                                  const ForEachResult &ForEach,
                                  const TextStyle &Style) {
  Suite All(Report, Style);
  RETURN_IF_ERROR(ForEach([&](const v1::Report &Result) { All.add(Result); }));
  return All.finish();
}

} // namespace passblame
