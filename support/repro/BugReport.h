// The files of a reproducer that are for people.

#ifndef PASSBLAME_SUPPORT_REPRO_BUGREPORT_H
#define PASSBLAME_SUPPORT_REPRO_BUGREPORT_H

#include "support/repro/RegressionScript.h"

namespace passblame {

/// A larger input is attached, as an issue has room for some 65,000 characters.
inline constexpr size_t MaxInlineInput = 30'000;

/// Returns a phrase such as "runs instcombine alone".
std::string describeForm(const ReproContext &Context, const ReproCase &Found);

/// Returns report.md, to be pasted into an LLVM issue. \p Versions says which
/// other LLVMs have the bug.
std::string bugReport(const ReproContext &Context, const ReproCase &Found,
                      const std::string &Versions);
/// The same for a regression. \p Input is the content of A's input.
std::string regressionReport(const RegressionCase &Case,
                             const std::string &Input);

/// Puts RUN lines above \p Text, which is the case's input as text.
std::string litTest(const ReproContext &Context, const ReproCase &Found,
                    const std::string &Text);

} // namespace passblame

#endif
