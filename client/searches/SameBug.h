// Looks for a stored finding with another toolchain.

#ifndef PASSBLAME_CLIENT_SEARCHES_SAMEBUG_H
#define PASSBLAME_CLIENT_SEARCHES_SAMEBUG_H

#include "client/searches/Reproduce.h"

namespace passblame {

/// Returns the checks that it takes to see \p Finding.
std::vector<v1::Check> checksFor(const v1::Finding &Finding);

/// Runs the finding's request on \p Llvm, or with \p UsesReproducer its stored
/// reproducer. An LLVM that refuses the request gets the module as text, and
/// then the reproducer. \p Await returns a job once it has its report.
absl::StatusOr<v1::Report>
rerun(Connection &Service, const v1::Sighting &Seen, const std::string &Llvm,
      const ReproTask &Task, bool UsesReproducer,
      const std::function<absl::StatusOr<v1::Job>(const v1::Job &)> &Await);

} // namespace passblame

#endif
