#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_LOSSES_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_LOSSES_H

#include "pipelines/linked/drivers/PassTracker.h"

#include <map>

namespace passblame {

/// Collects a run's losses of one kind: a finding for each pass and symptom,
/// which shows the first such loss and counts the others.
class Losses {
public:
  Losses(PassTracker &Tracker, v1::FindingKind Kind)
      : Tracker(Tracker), Kind(Kind) {}

  /// Returns whether an earlier run found the first loss of a finding in \p F
  /// during \p Next. If so, prints \p F now, for the diff.
  bool focus(const Execution &Next, const llvm::Function &F);

  /// Records a loss. \p Symptom must not depend on the module. \p Detail
  /// follows it in the message, and is called only if the run has a focus.
  void add(const Execution &At, const llvm::Function &F,
           const std::string &Symptom,
           llvm::function_ref<std::string()> Detail);

  void report(v1::RunResult &Result) const;

private:
  PassTracker &Tracker;
  const v1::FindingKind Kind;
  std::map<std::pair<std::string, std::string>, v1::Finding> Found;
  unsigned FocusedAt = 0;
  std::map<std::string, v1::Listing> Before;
};

/// Returns the first printed line of \p Part, without its indentation.
template <typename Code> std::string printed(const Code &Part) {
  std::string Text;
  llvm::raw_string_ostream(Text) << Part;
  return llvm::StringRef(Text).trim().split('\n').first.str();
}

} // namespace passblame

#endif
