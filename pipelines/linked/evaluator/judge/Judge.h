// Judges what one pass execution has done to the functions of a module.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_JUDGE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_JUDGE_H

#include "pipelines/linked/evaluator/code/Snapshot.h"
#include "pipelines/linked/evaluator/inputs/Input.h"
#include "proto/report.pb.h"

#include <list>

namespace passblame::evaluator {

struct Subject;

struct Verdict {
  ObjectId Function = 0;
  std::optional<v1::Counterexample> Counterexample;
  /// Unspecified if the change was judged.
  v1::Obstacle Obstacle = v1::OBSTACLE_UNSPECIFIED;
};

class Judge {
public:
  /// \p Effort scales the work for each change.
  Judge(const Snapshot &Module, uint64_t Effort)
      : Module(Module), Effort(Effort) {}

  /// Judges the difference between the two sides of the snapshot, of which
  /// \p Live is the later. \p SeesCallers says that the pass may have relied on
  /// how the module uses its internal functions and variables.
  std::vector<Verdict> judgeChanges(const llvm::Module &Live, bool SeesCallers);
  /// What happens to \p Function from now on is not judged.
  void markWrong(ObjectId Function) { Wrong.insert(Function); }

private:
  Verdict judge(ObjectId Function, const llvm::Module &Live, bool SeesCallers);
  Verdict judgeThroughCallers(ObjectId Function, const llvm::Module &Live);
  Verdict search(const Subject &Called, ObjectId Function,
                 const llvm::Module &Live);
  bool keepsLibraryCalls(llvm::ArrayRef<ObjectId> Functions) const;
  std::vector<Input> &usefulInputs(ObjectId Function);

  const Snapshot &Module;
  const uint64_t Effort;
  /// As in Subject, for the changes that are being judged.
  bool KeepsLibraryCalls = false;
  llvm::DenseSet<ObjectId> Wrong;
  /// For the functions that were judged last, the latest first.
  std::list<std::pair<ObjectId, std::vector<Input>>> Useful;
};

} // namespace passblame::evaluator

#endif
