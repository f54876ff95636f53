#include "pipelines/blame/variance/RunPair.h"

#include "pipelines/blame/Diff.h"

namespace passblame {

Names differingOutputs(const v1::RunResult &A, const v1::RunResult &B) {
  Names Differing;
  auto Compare = [&](const auto &Hashes, const auto &Others) {
    for (const auto &[Function, Hash] : Hashes)
      if (!Others.contains(Function) || Others.at(Function) != Hash)
        Differing.insert(Function);
  };
  Compare(A.output_hashes(), B.output_hashes());
  Compare(B.output_hashes(), A.output_hashes());
  // Data and declarations follow the code that uses them.
  if (Differing.size() > 1)
    Differing.erase("");
  return Differing;
}

bool areTwins(const RunPair &Pair) {
  const auto &Left = Pair[0].Spec.variant(), &Right = Pair[1].Spec.variant();
  return Left.twin() != Right.twin() ||
         Left.strip_before() != Right.strip_before();
}

v1::RunSpec outputReplayOf(const v1::RunSpec &Original) {
  v1::RunSpec Spec = replayOf(Original);
  Spec.mutable_record()->set_output_hashes(true);
  return Spec;
}

RunPair runPair(Investigation &Inv, const SpecPair &Specs) {
  auto [Left, Right] = Inv.Runs.runBoth(Specs);
  return {Run{Specs[0], std::move(Left)}, Run{Specs[1], std::move(Right)}};
}

void addSnapshot(v1::RunSpec &Spec, const std::string &Function,
                 unsigned Execution) {
  v1::Point &Wanted = *Spec.mutable_record()->add_snapshots();
  Wanted.set_function(Function);
  Wanted.set_execution(Execution);
}

const v1::Snapshot &findSnapshot(const v1::RunResult &Result,
                                 const std::string &Function,
                                 unsigned Execution) {
  for (const v1::Snapshot &Taken : Result.snapshots())
    if (Taken.point().function() == Function &&
        Taken.point().execution() == Execution)
      return Taken;
  return v1::Snapshot::default_instance();
}

std::string diffOutputs(const RunPair &Pair, const std::string &Function) {
  auto ListingOf = [&](const Run &Side) {
    const auto &Listings = Side.Result.output_listings();
    return Listings.contains(Function) ? Listings.at(Function) : v1::Listing();
  };
  return diff(ListingOf(Pair[0]), ListingOf(Pair[1]));
}

} // namespace passblame
