// The executions of a run, and their counterparts in the run of another
// compiler.

#ifndef PASSBLAME_CLIENT_SEARCHES_REGRESS_STEPS_H
#define PASSBLAME_CLIENT_SEARCHES_REGRESS_STEPS_H

#include "pipelines/blame/Align.h"
#include "proto/measure.pb.h"

#include <optional>

namespace passblame {

/// Equal for a pass in all versions of LLVM, unless it has been renamed.
uint64_t keyOf(const v1::ListedPass &Pass);

class Steps {
public:
  Steps() = default;
  explicit Steps(v1::Measurement Listed);

  size_t size() const { return Listed.steps_size(); }
  const v1::Measurement::Step &operator[](size_t Index) const {
    return Listed.steps(static_cast<int>(Index));
  }
  const v1::ListedPass &pass(size_t Index) const {
    return Listed.passes(static_cast<int>((*this)[Index].pass()));
  }
  /// The optimiser's steps come first, and there are this many.
  size_t inOptimizer() const { return InOptimizer; }
  /// The -opt-bisect-limit that runs the first \p Count steps.
  unsigned limitFor(size_t Count) const;
  /// Whether the step is one of the optimiser that cannot be skipped. Such a
  /// step is listed only if it changes the size of a function.
  bool isRequired(size_t Index) const {
    return Index < InOptimizer && !(*this)[Index].number();
  }
  /// Whether such a step works on \p Function, or for the empty name on any. It
  /// would run twice, and out of turn, in a run that crosses over.
  bool hasRequiredChange(const std::string &Function) const;

  /// Makes \p How skip the first \p Count steps, of a list of skipped ones.
  void skipFirst(size_t Count, v1::Measuring &How) const;

  /// The first function of its unit. Empty for the module.
  std::string function(size_t Index) const;
  /// Returns the steps that are on \p Function or on the module.
  std::vector<size_t> seenBy(const std::string &Function) const;
  /// The instructions of \p Function at the start, and after a step that has
  /// changed their number.
  uint32_t firstSize(const std::string &Function) const;
  std::optional<uint32_t> sizeAfter(size_t Index,
                                    const std::string &Function) const;
  /// Names the execution, as in a finding.
  v1::Finding site(size_t Index) const;

  /// Lines up some of these steps with some of \p Other's.
  std::vector<Side> alignWith(const std::vector<size_t> &Own,
                              const Steps &Other,
                              const std::vector<size_t> &Others) const;

private:
  v1::Measurement Listed;
  std::map<std::string, uint32_t> Functions;
  size_t InOptimizer = 0;
};

/// Where a step belongs in another run.
struct Place {
  /// How many of that run's steps come before it.
  size_t Before = 0;
  /// The next step there is the same pass, on the same unit.
  bool HasCounterpart = false;

  size_t after() const { return Before + HasCounterpart; }
};
/// The step \p Index of \p From is one of the optimiser.
Place placeOf(const Steps &From, size_t Index, const Steps &To);

} // namespace passblame

#endif
