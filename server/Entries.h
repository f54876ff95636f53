// What a sweep's entries mean, and what a client may send as one.

#ifndef PASSBLAME_SERVER_ENTRIES_H
#define PASSBLAME_SERVER_ENTRIES_H

#include "proto/service.pb.h"
#include "support/Status.h"

namespace passblame {

absl::Status checkStart(const v1::SweepStart &Start);
absl::Status checkInput(const v1::EntryList &Input,
                        const v1::SweepStart &Start);

/// Gives the request of \p Entry the output of \p Source. False while that is
/// not known, and if there is none, which skips the entry.
bool takeModule(v1::Entry &Entry, const v1::Entry &Source);

/// Fills in the verdict and the reason from the entry's finished job.
void takeVerdict(v1::Entry &Entry, bool IsLit);

/// See v1::Entry. \p OfSource, if any, stands for the module.
std::string subjectOf(v1::Request Request, const std::string &OfSource);

} // namespace passblame

#endif
