// Reports as text. Each leads with the answer and ends with the next step.

#ifndef PASSBLAME_CLIENT_RENDER_REPORT_H
#define PASSBLAME_CLIENT_RENDER_REPORT_H

#include "client/render/Style.h"
#include "support/text/Phrases.h"

namespace passblame {

/// \p Report gives the LLVM and the target. With \p IsBrief, stacks and diffs
/// are cut.
std::string render(const v1::Finding &Finding, const v1::Report &Report,
                   const TextStyle &Style, bool IsBrief);

std::string nextStep(const v1::Finding &Finding, const TextStyle &Style,
                     const std::string &Indent = "");

/// Renders the findings, or that there are none, and the notes. The error is
/// left to the caller.
std::string render(const v1::Report &Report, const TextStyle &Style);

} // namespace passblame

#endif
