#ifndef PASSBLAME_SUPPORT_REPRO_STOREDARGUMENTS_H
#define PASSBLAME_SUPPORT_REPRO_STOREDARGUMENTS_H

#include "support/repro/StoredRequest.h"

namespace passblame {

/// A stored request could name any program.
std::string safeCompilerName(const std::string &Stored);

/// Returns those arguments of a request with Request.compiler that cannot make
/// it run, load or write anything. The others' names are added to \p LeftOut.
std::vector<std::string> safeCompilerArguments(
    const std::string &Compiler, const std::vector<std::string> &Arguments,
    const Consent &Allowed, std::vector<std::string> &LeftOut);

} // namespace passblame

#endif
