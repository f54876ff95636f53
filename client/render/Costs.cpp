#include "client/render/Costs.h"

#include "support/Findings.h"
#include "support/text/SweepPhrases.h"

namespace passblame {

absl::Status addCosts(v1::SweepReport &Report, const ForEachResult &ForEach) {
  if (std::ranges::none_of(Report.groups(), [](const v1::Group &Group) {
        return isRegression(Group.example().finding());
      }))
    return absl::OkStatus();
  struct Sum {
    v1::PassCost Row;
    double Largest = 0;
  };
  std::map<std::tuple<std::string, v1::Unit, bool>, Sum> Sums;
  RETURN_IF_ERROR(ForEach([&](const v1::Report &Result) {
    for (const v1::Finding &Finding : Result.findings()) {
      const v1::MetricGap &Gap = Finding.regression();
      bool IsSuspect = Gap.change() && !Gap.is_confirmed();
      auto &[Row, Largest] = Sums[{passName(Finding), Gap.unit(), IsSuspect}];
      Row.set_pass(passName(Finding));
      Row.set_unit(Gap.unit());
      Row.set_is_suspect(IsSuspect);
      Row.set_cost(Row.cost() + Gap.cost());
      Row.set_count(Row.count() + 1);
      if (Gap.cost() > Largest) {
        Largest = Gap.cost();
        Row.set_largest(Finding.id());
      }
    }
  }));
  for (const auto &[Key, Each] : Sums)
    *Report.add_costs() = Each.Row;
  std::sort(Report.mutable_costs()->begin(), Report.mutable_costs()->end(),
            [](const auto &Left, const auto &Right) {
              return Left.cost() > Right.cost();
            });
  return absl::OkStatus();
}

TextStyle::Table costTable(const v1::SweepReport &Report) {
  TextStyle::Table Rows{{"Pass", "Costs", "Findings", "The largest"}};
  for (const v1::PassCost &Each : Report.costs())
    Rows.push_back({Each.pass() + (Each.is_suspect() ? " (suspect)" : ""),
                    describeCost(Each), std::to_string(Each.count()),
                    Each.largest()});
  return Rows;
}

} // namespace passblame
