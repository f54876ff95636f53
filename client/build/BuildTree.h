#ifndef PASSBLAME_CLIENT_BUILD_BUILDTREE_H
#define PASSBLAME_CLIENT_BUILD_BUILDTREE_H

#include "client/launch/Journal.h"
#include "client/searches/bisect/UserTest.h"
#include "support/process/FileDescriptor.h"

#include <set>

namespace passblame {

/// The user's tree during a bisection. It runs the user's own build again for
/// each mix of optimised and unoptimised files, and the launcher hands out the
/// objects that it has kept. Those and the test's results outlast an
/// interruption.
class BuildTree {
public:
  /// For each step, the name of its variant. See Variants.h.
  using Mix = std::vector<std::string>;

  BuildTree(std::string Build, std::string Test);

  /// Runs the build as it is, and learns its steps.
  absl::Status learn();
  /// The compilations by clang, and then the links with LTO.
  const std::vector<v1::Step> &steps() const { return Steps; }
  /// How many steps the build did not make again when they were out of date.
  size_t stuckSteps() const { return Stuck.size(); }

  /// Returns the variant of the step \p Index that is the file \p Output.
  absl::StatusOr<std::string> addVariant(size_t Index,
                                         const std::string &Output);
  absl::StatusOr<ProcessResult> build(const Mix &Wanted,
                                      const std::string &Activity);
  /// A mix that does not build gets the status that skips it.
  absl::StatusOr<ProcessResult> test(const Mix &Wanted, const TestStep &Step);
  unsigned searchRuns() const { return SearchRuns; }
  unsigned confirmingRuns() const { return ConfirmingRuns; }

  /// Leaves the tree as the build would, and forgets the bisection.
  absl::Status finish();

  const Journal &journal() const { return *Notes; }

private:
  absl::Status open();
  absl::Status learnFromScratch();
  std::string madeVariant(const v1::Step &Step) const;
  std::filesystem::path resultFile(const Mix &Wanted) const;
  void removeVariants() const;

  const std::string Build, Test;
  /// The shell commands that come before those two.
  std::string Exports;
  std::string TestHash;
  std::optional<Journal> Notes;
  FileDescriptor Lock;
  std::vector<v1::Step> Steps;
  std::set<size_t> Stuck;
  unsigned SearchRuns = 0, ConfirmingRuns = 0;
  StatusLine Progress;
  std::optional<Cleanup> OnInterruption;
};

} // namespace passblame

#endif
