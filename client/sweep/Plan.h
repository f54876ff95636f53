// Decides what a sweep runs on each of its inputs.

#ifndef PASSBLAME_CLIENT_SWEEP_PLAN_H
#define PASSBLAME_CLIENT_SWEEP_PLAN_H

#include "client/sweep/Corpus.h"

namespace passblame {

/// Sets Context.Corpus, and looks up the LLVMs for it. \p Command, if there is
/// one, runs on each module in place of a pipeline.
absl::Status setCorpusRules(InputContext &Context, bool AreLitTests,
                            std::optional<Draft> Command);

/// Returns what all requests of the sweep share, such as its plugins.
v1::Request sharedRequest(const InputContext &Context);

/// Fills in the number of inputs and the plan of \p Sweep. The plan is a hash
/// of all that defines the sweep. A stored sweep is resumed by it, and shards
/// are merged by it, so it must stay the same from release to release.
void setPlan(v1::Sweep &Sweep, const std::vector<CorpusInput> &Inputs,
             const InputContext &Context);

/// Returns the entries of one input, and uploads their files. A problem with
/// the input is an entry too, and not an error. Thread-safe.
absl::StatusOr<v1::EntryList> planEntries(const CorpusInput &File,
                                          uint32_t Position,
                                          const InputContext &Context);

} // namespace passblame

#endif
