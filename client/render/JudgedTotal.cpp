#include "client/render/JudgedTotal.h"

#include "support/text/WrongCode.h"

#include <map>

namespace passblame {

absl::Status noteJudged(v1::SweepReport &Report, const ForEachResult &ForEach) {
  v1::Judged Total;
  std::map<v1::Obstacle, unsigned> Gaps;
  RETURN_IF_ERROR(ForEach([&](const v1::Report &Result) {
    Total.set_changes(Total.changes() + Result.judged().changes());
    Total.set_judged(Total.judged() + Result.judged().judged());
    for (const v1::Judged::Gap &Gap : Result.judged().gaps())
      Gaps[Gap.obstacle()] += Gap.changes();
  }));
  for (const auto &[Obstacle, Changes] : Gaps) {
    v1::Judged::Gap &Gap = *Total.add_gaps();
    Gap.set_obstacle(Obstacle);
    Gap.set_changes(Changes);
  }
  Report.add_notes(describe(Total));
  return absl::OkStatus();
}

} // namespace passblame
