// The case of a finding that needs no trial and no worker: the submitted module
// with all of its passes. Stock tools make the form of the module that the
// guilty stage got.

#ifndef PASSBLAME_SUPPORT_REPRO_SUBMITTED_H
#define PASSBLAME_SUPPORT_REPRO_SUBMITTED_H

#include "support/repro/ReproCase.h"

namespace passblame {

/// \p Context is that of \p Seen, and may get other flags. \p Source is the
/// file of the submitted module. The case's own files get names that start with
/// \p Prefix.
ReproCase submittedCase(const v1::Sighting &Seen, ReproContext &Context,
                        const std::string &Source, const std::string &Prefix);

/// Whether the finding's compiler reads the user's own files, and has left the
/// module that the pass got in the report.
bool hasKeptModule(const v1::Job &Job);
/// Returns the finding as if opt or llc had been given that module.
v1::Sighting onKeptModule(const v1::Sighting &Seen);

} // namespace passblame

#endif
