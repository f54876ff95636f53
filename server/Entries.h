// What a sweep's entries mean, and what a client may send as one.

#ifndef PASSBLAME_SERVER_ENTRIES_H
#define PASSBLAME_SERVER_ENTRIES_H

#include "proto/service.pb.h"
#include "support/Status.h"

namespace passblame {

/// Whether a client sends \p Entry with the ID of a job that it has
/// finished or recorded before.
inline bool isRecorded(const v1::Entry &Entry) {
  return Entry.has_job() && !Entry.verdict();
}

absl::Status checkStart(const v1::SweepStart &Start);
absl::Status checkInput(const v1::EntryList &Input,
                        const v1::SweepStart &Start);

/// Makes the output of \p Source the module of \p Entry. Returns false while
/// \p Source is unfinished. If it has no output, this skips the entry and
/// returns false.
bool takeModule(v1::Entry &Entry, const v1::Entry &Source);

/// Fills in the verdict and the reason from the entry's finished job.
void takeVerdict(v1::Entry &Entry, bool IsLit);

/// Computes Entry.subject. For a module that another entry has made, \p
/// OfSource is that entry's subject, which replaces the module's hash.
std::string subjectOf(v1::Request Request, const std::string &OfSource);

} // namespace passblame

#endif
