#include "server/web/Filters.h"

#include "support/text/Dates.h"
#include "support/text/EnumNames.h"
#include "support/text/Views.h"

#include <fmt/format.h>

namespace passblame::web {

std::string parameter(const Parameters &Params, const std::string &Name) {
  auto Found = Params.find(Name);
  return Found == Params.end() ? "" : std::string(trimmed(Found->second));
}

static std::vector<std::string> uncheckedVerdicts() {
  return {spell(v1::VERDICT_INVALID_INPUT), spell(v1::VERDICT_INCONCLUSIVE),
          spell(v1::VERDICT_USAGE_ERROR), spell(v1::VERDICT_SKIPPED)};
}

std::vector<Filters::Field> Filters::fieldsOf(Kind Of) {
  if (Of == None)
    return {};
  if (Of == OfSweeps)
    return {{"name", "Name", "nightly"}};
  if (Of == OfUnchecked)
    return {{"text", "Path or reason contains", "X86/"},
            {"verdict", "Verdict", "", uncheckedVerdicts()},
            {"reason", "Reason is"}};
  std::vector<std::string> Kinds;
  for (const auto &[Name, Each] : spellings<v1::FindingKind>())
    Kinds.push_back(Name);
  // These have the names of the command line's options.
  return {{"pass", "Pass", ""},
          {"kind", "Kind", "", Kinds},
          {"target", "Target", "aarch64"},
          {"llvm", "LLVM", "22"},
          {"function", "Function", "parse*"},
          {"sweep", "Sweep", "nightly"},
          {"label", "Label", "commit=5be2"},
          {"since", "Since", "7d"},
          {"until", "Until", "2026-01-31"},
          {"group", "Group"}};
}

Filters::Filters(const Parameters &Params, Kind Of)
    : Params(Params), Fields(fieldsOf(Of)) {}

static absl::Status wrongValue(const std::string &Name,
                               const std::string &Rule) {
  return absl::InvalidArgumentError("the filter '" + Name + "' " + Rule);
}

absl::Status Filters::check() const {
  std::vector<std::string> Names;
  for (const Field &Each : Fields) {
    Names.push_back(Each.Name);
    if (std::string Given = get(Each.Name);
        !Given.empty() && !Each.Choices.empty() &&
        !std::ranges::count(Each.Choices, Given))
      return wrongValue(Each.Name, fmt::format("takes one of {}, and not '{}'",
                                               join(Each.Choices), Given));
  }
  for (const auto &[Name, Given] : Params)
    if (Name != "page" && !std::ranges::count(Names, Name))
      return absl::InvalidArgumentError(
          fmt::format("there is no filter '{}'; this list has {}", Name,
                      Names.empty() ? "none" : join(Names)));
  return absl::OkStatus();
}

absl::StatusOr<v1::Filter> Filters::forFindings() const {
  v1::Filter Wanted;
  Wanted.set_pass(get("pass"));
  Wanted.set_target(get("target"));
  Wanted.set_llvm(get("llvm"));
  Wanted.set_function(get("function"));
  Wanted.set_sweep(get("sweep"));
  Wanted.set_group(get("group"));
  Wanted.set_kind(named<v1::FindingKind>(get("kind")));
  if (auto Label = splitLabel(get("label")))
    (*Wanted.mutable_labels())[Label->first] = Label->second;
  else if (!get("label").empty())
    return wrongValue("label", "takes NAME=VALUE");
  for (bool IsEnd : {false, true}) {
    const char *Name = IsEnd ? "until" : "since";
    if (get(Name).empty())
      continue;
    auto Time = readDate(get(Name), IsEnd);
    if (!Time.ok())
      return wrongValue(Name, std::string(Time.status().message()));
    *(IsEnd ? Wanted.mutable_until() : Wanted.mutable_since()) = *Time;
  }
  return Wanted;
}

UncheckedFilter Filters::forUnchecked() const {
  return {named<v1::Verdict>(get("verdict")), get("reason"), get("text")};
}

std::string Filters::query() const {
  std::vector<std::string> Set;
  for (const Field &Each : Fields)
    if (!get(Each.Name).empty())
      Set.push_back(Each.Name + "=" + urlEncode(get(Each.Name)));
  return join(Set, "&");
}

Value Filters::formView(const std::string &Fixed) const {
  Value Form;
  for (const Field &Each : Fields) {
    std::string Given = get(Each.Name);
    if (Each.Name == Fixed || (!Each.Example && Given.empty()))
      continue;
    auto Option = [&](const std::string &Choice) {
      return object({{"choice", Choice}, {"chosen", Choice == Given}});
    };
    Form.append(object({{"field", Each.Name},
                        {"label", Each.Label},
                        {"given", Given},
                        {"hint", Each.Example ? Each.Example : ""},
                        {"has-choices", !Each.Choices.empty()},
                        {"choices", list(Each.Choices, Option)}}));
  }
  return Form;
}

} // namespace passblame::web
