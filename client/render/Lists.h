// Jobs, lists and the results of the smaller commands as text.

#ifndef PASSBLAME_CLIENT_RENDER_LISTS_H
#define PASSBLAME_CLIENT_RENDER_LISTS_H

#include "client/render/Style.h"
#include "proto/service.pb.h"
#include "support/text/Phrases.h"

namespace passblame {

/// Renders a table of \p Noun, and the option that gets the \p Next page.
std::string page(const TextStyle::Table &Rows, const char *Noun,
                 const std::string &Next, const TextStyle &Style);

std::string render(const v1::Job &Job, const TextStyle &Style);
std::string render(const v1::Sighting &Seen, const TextStyle &Style);
std::string render(const v1::JobList &List, const TextStyle &Style);
std::string render(const v1::FindingList &List, const TextStyle &Style);
std::string render(const v1::ToolchainList &List, const TextStyle &Style);
std::string render(const v1::Comparison &Compared, const TextStyle &Style);
std::string render(const v1::ReproSummary &Summary, const TextStyle &Style);
std::string render(const v1::Garbage &Removed, const TextStyle &Style);
std::string renderPasses(const v1::Report &Report, const TextStyle &Style);

} // namespace passblame

#endif
