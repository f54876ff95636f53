// Everything else as text.

#ifndef PASSBLAME_CLIENT_RENDER_LISTS_H
#define PASSBLAME_CLIENT_RENDER_LISTS_H

#include "client/render/Style.h"
#include "proto/service.pb.h"
#include "support/text/Phrases.h"

namespace passblame {

/// A table of \p Noun, and how to get the page with the token \p Next.
std::string page(const Style::Table &Rows, const char *Noun,
                 const std::string &Next, const Style &Ink);

std::string render(const v1::Job &Job, const Style &Ink);
std::string render(const v1::Sighting &Seen, const Style &Ink);
std::string render(const v1::JobList &List, const Style &Ink);
std::string render(const v1::FindingList &List, const Style &Ink);
std::string render(const v1::ToolchainList &List, const Style &Ink);
std::string render(const v1::Comparison &Compared, const Style &Ink);
std::string renderPasses(const v1::Report &Report, const Style &Ink);

} // namespace passblame

#endif
