// The report that needs no server.

#include "server/web/Template.h"
#include "server/web/Views.h"
#include "support/repro/StoredRequest.h"
#include "support/text/SweepPhrases.h"

#include <ranges>

namespace passblame::web {

/// The file has no modules, so its commands read the user's own. There is none
/// if a compiler has made it, or if it needs further files.
static std::optional<Bundle> bundleOnOwnFile(const v1::Sighting &Seen) {
  v1::Request Request = makeSafe(Seen.job().request()).Request;
  const std::string &Path = Request.module().name();
  if (!Request.tool() || Request.has_origin() || Path == "<stdin>")
    return std::nullopt;
  std::optional<Bundle> Made = makeBundle(
      {.Seen = Seen,
       .StartOf = [](const v1::File &) { return ""; },
       .FolderOf = [](const auto &...) { return std::nullopt; }},
      {.Prefix = Seen.finding().id().substr(0, 8) + "-", .Module = Path});
  if (!Made || Made->NeedsFolder)
    return std::nullopt;
  if (Made->Inputs.size() > 1)
    Made->CommandThatRuns.clear();
  return Made;
}

std::string standalonePage(const v1::SweepReport &Report) {
  Value Examples;
  for (const v1::Group &Group :
       Report.groups() | std::views::take(MaxGroupsOnPage)) {
    const v1::Sighting &Seen = Group.example();
    Value Example = findingView(Seen);
    Example.set("reproduce", reproduceView(Seen, bundleOnOwnFile(Seen),
                                           /*HasDownloads=*/false));
    Example.set("report", reportedView(Group.url()));
    Example.set("is-gone", isGone(Group));
    Examples.append(Example);
  }
  return page("file", object({{"title", headline(Report)},
                              {"sweep", sweepView(Report)},
                              {"examples", Examples}}));
}

} // namespace passblame::web
