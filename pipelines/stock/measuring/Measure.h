// Answers Inquiry.measure from what a compiler prints and writes.

#ifndef PASSBLAME_PIPELINES_STOCK_MEASURING_MEASURE_H
#define PASSBLAME_PIPELINES_STOCK_MEASURING_MEASURE_H

#include "pipelines/stock/replays/Replays.h"

namespace passblame {

v1::RunResult measure(const Replayer &Replay, const v1::RunSpec &Spec);

/// Returns \p Symbol without the parts that depend on the compiler's version,
/// such as rustc's hash.
std::string stableName(const Job &Work, std::string Symbol);

/// Adds the size of each function that \p Run has written. Returns why that
/// fails, if it does.
std::optional<v1::Reason> addSizes(const Job &Work, const Compilation &Run,
                                   v1::Measurement &Into);

/// Adds the remarks that \p Run has written.
void addRemarks(const Job &Work, const Compilation &Run, v1::Measurement &Into);

/// Reads the tables of -time-passes.
class TimeTable {
public:
  void read(std::string_view Line);
  void addTimes(const Log &Seen, v1::Measurement &Into) const;

private:
  /// By the label of the pass.
  std::map<std::string, double> Seconds;
  bool IsOfPasses = false;
};

} // namespace passblame

#endif
