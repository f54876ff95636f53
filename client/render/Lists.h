// Everything else as text.

#ifndef PASSBLAME_CLIENT_RENDER_LISTS_H
#define PASSBLAME_CLIENT_RENDER_LISTS_H

#include "client/render/Style.h"
#include "proto/service.pb.h"

namespace passblame {

/// The stock command that \p Request stands for.
std::string commandLine(const v1::Request &Request);

/// One line on an unfinished job.
std::string describeProgress(const v1::Job &Job);

std::string render(const v1::Job &Job, const Style &Ink);
std::string render(const v1::Sighting &Seen, const Style &Ink);
std::string render(const v1::JobList &List, const Style &Ink);
std::string render(const v1::FindingList &List, const Style &Ink);
std::string render(const v1::ToolchainList &List, const Style &Ink);
std::string render(const v1::Comparison &Compared, const Style &Ink);
std::string renderPasses(const v1::Report &Report, const Style &Ink);

} // namespace passblame

#endif
