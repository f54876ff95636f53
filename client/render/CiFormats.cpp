#include "client/render/CiFormats.h"

#include "support/Findings.h"

#include <algorithm>

namespace passblame {

static void addOnce(google::protobuf::RepeatedPtrField<std::string> &List,
                    const std::string &Item) {
  if (!Item.empty() && !std::ranges::count(List, Item))
    *List.Add() = Item;
}

v1::SweepReport asSweep(std::span<const v1::Report> Reports,
                        v1::Verdict Verdict) {
  v1::SweepReport Sweep;
  Sweep.set_verdict(Verdict);
  Sweep.set_gate(Verdict);
  auto Count = [&](v1::Verdict Wanted) {
    return std::ranges::count(Reports, Wanted, &v1::Report::verdict);
  };
  v1::Totals &Sums = *Sweep.mutable_totals();
  Sums.set_inputs(1);
  Sums.set_entries(Reports.size());
  Sums.set_clean(Count(v1::VERDICT_CLEAN));
  Sums.set_finding(Count(v1::VERDICT_FINDING));
  Sums.set_invalid_input(Count(v1::VERDICT_INVALID_INPUT));
  Sums.set_inconclusive(Count(v1::VERDICT_INCONCLUSIVE));
  Sums.set_usage_error(Count(v1::VERDICT_USAGE_ERROR));

  auto &Groups = *Sweep.mutable_groups();
  for (const v1::Report &Report : Reports) {
    Sweep.mutable_notes()->MergeFrom(Report.notes());
    if (!Report.error().empty()) {
      v1::Omission &Left = *Sweep.add_omissions();
      Left.set_verdict(Report.verdict());
      Left.set_reason(Report.error());
      Left.set_count(1);
      Left.set_path(Report.path());
    }
    for (const v1::Finding &Finding : Report.findings()) {
      auto Known = std::ranges::find(Groups, Finding.group(), &v1::Group::id);
      v1::Group &Group = Known == Groups.end() ? *Groups.Add() : *Known;
      Group.set_count(Group.count() + 1);
      addOnce(*Group.mutable_llvms(), Report.llvm());
      addOnce(*Group.mutable_targets(), Report.target());
      if (Group.has_example())
        continue;
      Group.set_id(Finding.group());
      Group.set_modules(1);
      Group.set_fails(true);
      *Group.mutable_example()->mutable_finding() = Finding;
      v1::Job &Job = *Group.mutable_example()->mutable_job();
      Job.mutable_request()->mutable_module()->set_name(Report.path());
    }
  }
  return Sweep;
}

const v1::Group &groupOf(const v1::Finding &Finding,
                         const v1::SweepReport &Report) {
  auto Found =
      std::ranges::find(Report.groups(), Finding.group(), &v1::Group::id);
  return Found == Report.groups().end() ? v1::Group::default_instance()
                                        : *Found;
}

/// Whether \p Result is among the regressions. Their list is sorted by path and
/// has a maximum length, so every path past the end of a full list counts.
static bool isListed(const v1::Report &Result, const std::string &Group,
                     const v1::SweepReport &Report) {
  if (Report.regressions_size() == MaxRegressions &&
      Result.path() >= Report.regressions().rbegin()->path())
    return true;
  return std::ranges::any_of(Report.regressions(), [&](const auto &Worse) {
    return Worse.path() == Result.path() &&
           Worse.command() == Result.command() && Worse.group() == Group;
  });
}

bool failsGate(const v1::Report &Result, const v1::Group &Group,
               const v1::SweepReport &Report) {
  return Group.fails() && (Group.change() != v1::CHANGE_SPREAD ||
                           isListed(Result, Group.id(), Report));
}

bool isNoLongerChecked(const v1::Report &Result,
                       const v1::SweepReport &Report) {
  return Report.no_longer_checked() && isListed(Result, "", Report);
}

} // namespace passblame
