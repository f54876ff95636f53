// Reports as text. Each leads with the answer and ends with the next step.

#ifndef PASSBLAME_CLIENT_RENDER_REPORT_H
#define PASSBLAME_CLIENT_RENDER_REPORT_H

#include "client/render/Style.h"
#include "support/text/Phrases.h"

namespace passblame {

/// \p Report gives the setting. With \p IsBrief, stacks and diffs are cut.
std::string render(const v1::Finding &Finding, const v1::Report &Report,
                   const Style &Ink, bool IsBrief);

std::string nextStep(const v1::Finding &Finding, const Style &Ink,
                     const std::string &Indent = "");

/// The findings, or that there are none, and the notes. Not the error.
std::string render(const v1::Report &Report, const Style &Ink);

} // namespace passblame

#endif
