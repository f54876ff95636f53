#include "client/render/CiFormats.h"
#include "support/Sha256.h"
#include "support/text/EnumNames.h"
#include "support/text/SweepPhrases.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace passblame {

using Json = nlohmann::ordered_json;

/// In SARIF's plain text, brackets make a link and braces a placeholder.
static Json message(const std::string &Text) {
  return {{"text",
           absl::StrReplaceAll(
               Text, {{"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})}};
}

static Json location(const std::string &Path) {
  std::string Uri =
      (Path.starts_with('/') ? "file://" : "") + urlEncode(Path, "/");
  // GitHub shows no result that lacks a line.
  return {
      {"physicalLocation",
       {{"artifactLocation", {{"uri", Uri}}}, {"region", {{"startLine", 1}}}}}};
}

static Json result(const v1::Finding &Finding, const v1::Report &In,
                   const v1::SweepReport &Report) {
  const v1::Group &Group = groupOf(Finding, Report);
  Json Place = location(In.path());
  if (!Finding.function().empty())
    Place["logicalLocations"] = {{{"kind", "function"},
                                  {"fullyQualifiedName", functionName(Finding)},
                                  {"decoratedName", Finding.function()}}};
  // This has no ID, count or version, so it lasts as long as the bug does.
  std::string Fingerprint =
      Sha256()
          .add(Json{Finding.group(), In.path(), Finding.function(), In.target()}
                   .dump())
          .hex();
  Json Made = {
      {"ruleId", Finding.group()},
      {"level", failsGate(In, Group, Report) ? "error" : "warning"},
      {"message", message(headline(Finding) + "\n" + Finding.message())},
      {"locations", {Place}},
      // GitHub matches alerts by the second alone.
      {"partialFingerprints",
       {{"passblame/v1", Fingerprint},
        {"primaryLocationLineHash", Fingerprint.substr(0, 16) + ":1"}}},
      {"properties",
       {{"finding", Finding.id()},
        {"kind", spell(Finding.kind())},
        {"pass", passName(Finding)},
        {"llvm", In.llvm_version()},
        {"command", In.command()}}}};
  if (Group.change())
    Made["baselineState"] =
        Group.change() == v1::CHANGE_NEW || failsGate(In, Group, Report)
            ? "new"
            : "unchanged";
  return Made;
}

/// GitHub ignores a result's suppressions, and would raise an alert. So a known
/// group has this notice in place of its results.
static Json noticeOfKnown(const v1::Group &Group) {
  return {{"level", "note"},
          {"associatedRule", {{"id", Group.id()}}},
          {"message", message(join({"known", headline(Group),
                                    describeCounts(Group), Group.url()},
                                   ": "))}};
}

absl::StatusOr<std::string> sarif(const v1::SweepReport &Report,
                                  const ForEachResult &ForEach) {
  Json Rules = Json::array(), Found = Json::array(), Notices = Json::array();
  for (const v1::Group &Group : Report.groups()) {
    if (Group.known() && !isGone(Group))
      Notices.push_back(noticeOfKnown(Group));
    Rules.push_back(
        {{"id", Group.id()},
         {"shortDescription",
          message(join({headline(Group), describeSymptom(Group)}, ": "))}});
  }
  if (!Report.error().empty())
    Notices.push_back(
        {{"level", "error"}, {"message", message(Report.error())}});
  RETURN_IF_ERROR(ForEach([&](const v1::Report &Each) {
    for (const v1::Finding &Finding : Each.findings())
      if (!groupOf(Finding, Report).known())
        Found.push_back(result(Finding, Each, Report));
    if (Each.error().empty())
      return;
    const char *Level =
        Each.verdict() == v1::VERDICT_SKIPPED ? "note" : "warning";
    Notices.push_back(
        {{"level", isNoLongerChecked(Each, Report) ? "error" : Level},
         {"message", message("not checked: " + Each.error())}});
    if (!Each.path().empty())
      Notices.back()["locations"] = Json::array({location(Each.path())});
  }));

  bool IsWhole = Report.error().empty() && Report.gate() <= v1::VERDICT_FINDING;
  Json Run = {{"tool",
               {{"driver",
                 {{"name", "passblame"},
                  {"version", PASSBLAME_VERSION},
                  {"rules", Rules}}}}},
              {"invocations",
               {{{"executionSuccessful", IsWhole},
                 {"toolExecutionNotifications", Notices}}}},
              {"results", Found}};
  return Json{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
              {"version", "2.1.0"},
              {"runs", Json::array({Run})}}
             .dump(2, ' ', /*ensure_ascii=*/true) +
         "\n";
}

} // namespace passblame
