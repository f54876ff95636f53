// Reads how long each pass has taken.

#include "pipelines/stock/measuring/Measure.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

void TimeTable::read(std::string_view Line) {
  // Columns come and go, but the last two are the CPU time and the wall time.
  static const RE2 Row(
      R"(.*?([\d.]+) \( *[\d.]+%\) +[\d.]+ \( *[\d.]+%\) +(?:\d+ +)*([^\d ].*?)(?: #\d+)?)");
  static const RE2 Title(R"( +(\.\.\. )?[A-Z][A-Za-z -]+( \.\.\.)?)");
  const std::string Text = escapeIfBinary(std::string(Line));
  std::string Label;
  if (RE2::FullMatch(Text, Title))
    IsOfPasses = contains(Text, "Pass execution timing report");
  else if (double Taken = 0;
           IsOfPasses && RE2::FullMatch(Text, Row, &Taken, &Label))
    Seconds[Label] += Taken;
}

void TimeTable::addTimes(const Log &Seen, v1::Measurement &Into) const {
  std::map<std::string, v1::Measurement::PassTime *> Added;
  auto Add = [&](v1::Tool Stage, const std::string &Label,
                 uint64_t Instructions) {
    if (!Seconds.contains(Label) || isScaffolding(Label))
      return;
    v1::Measurement::PassTime *&Time = Added[Label];
    if (!Time) {
      Time = Into.add_times();
      *Time->mutable_pass() = Seen.Names.find(Stage, Label);
      Time->mutable_pass()->set_stage(Stage);
      Time->set_seconds(Seconds.at(Label));
    }
    Time->set_instructions(Time->instructions() + Instructions);
  };

  // The trace has no sizes for the module, or for the code generator. The last
  // ones that it has for functions stand in for those.
  std::map<const std::string *, uint64_t> Sizes;
  uint64_t OfModule = 0;
  for (unsigned Number = 1; Number <= Seen.count(); ++Number) {
    const Execution &Each = Seen.at(Number);
    if (Each.SizeBefore)
      OfModule += Each.SizeBefore -
                  std::exchange(Sizes[Each.Function], Each.SizeBefore);
    Add(Each.Stage, *Each.Label,
        Each.Function->empty() ? OfModule : Sizes[Each.Function]);
  }
  for (const v1::ListedPass &Pass : Seen.CodegenPasses.Passes)
    Add(v1::TOOL_LLC, Pass.pass_label(), OfModule);
}

} // namespace passblame
