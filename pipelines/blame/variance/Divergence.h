// Where two runs part, worked out from their traces alone.

#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_DIVERGENCE_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_DIVERGENCE_H

#include "proto/run.pb.h"

#include <array>
#include <optional>

namespace passblame {

/// A range of executions during which a function differs between two runs. Each
/// array has an entry for either run.
struct Divergence {
  static constexpr unsigned Never = ~0U;

  std::string Function;
  /// The execution after which they differ. For a run that lacks it, this is
  /// its last execution on the function before that.
  std::array<unsigned, 2> Start{};
  std::array<bool, 2> HasStart{};
  v1::Reach Reach = v1::REACH_UNKNOWN;
  /// The execution after which they agree again.
  std::array<unsigned, 2> End = {Never, Never};

  bool lasts() const { return End[0] == Never; }
  /// Whether this had begun, and not ended, when \p Later began.
  bool isOpenAt(const Divergence &Later) const;
};

/// The traces of two runs.
class TracePair {
public:
  TracePair(const v1::RunResult &Left, const v1::RunResult &Right);

  /// In order. \p Function has to be in one of the traces.
  const std::vector<Divergence> &
  divergences(const std::string &Function) const {
    return Divergences.at(Function);
  }

  /// Returns the divergence after whose start the runs never agree again. They
  /// often part and meet again before that.
  std::optional<Divergence>
  lastingDivergence(const std::string &Function) const;

  /// The earlier difference in another function that the pass which starts
  /// \p Later may only have carried over.
  std::optional<Divergence> possibleSource(const Divergence &Later) const;

  /// Whether \p From mentions \p To, itself or through other functions.
  bool leadsTo(const std::string &From, const std::string &To) const;

  /// The functions that \p From mentions, and that neither run has traced.
  std::vector<std::string> untracedCallees(const std::string &From) const;

private:
  bool mentions(const std::string &From, const std::string &To) const;

  std::array<const v1::RunResult *, 2> Runs;
  std::map<std::string, std::vector<Divergence>> Divergences;
};

} // namespace passblame

#endif
