// Reports as text. Each leads with the answer and ends with the next step.

#ifndef PASSBLAME_CLIENT_RENDER_REPORT_H
#define PASSBLAME_CLIENT_RENDER_REPORT_H

#include "client/render/Style.h"
#include "proto/report.pb.h"

namespace passblame {

/// The command-line name, or the label of a pass that has none.
const std::string &passName(const v1::Finding &Finding);

/// Demangled.
const std::string &functionName(const v1::Finding &Finding);

/// Such as "breaks the verifier".
const char *offence(v1::FindingKind Kind);

/// Such as "instcombine breaks the verifier in scale(float)".
std::string headline(const v1::Finding &Finding);

/// \p Report gives the setting. With \p IsBrief, stacks and diffs are cut.
std::string render(const v1::Finding &Finding, const v1::Report &Report,
                   const Style &Ink, bool IsBrief);

std::string nextStep(const v1::Finding &Finding, const Style &Ink);

/// The findings, or that there are none, and the notes. Not the error.
std::string render(const v1::Report &Report, const Style &Ink);

} // namespace passblame

#endif
