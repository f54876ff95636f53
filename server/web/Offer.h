#ifndef PASSBLAME_SERVER_WEB_OFFER_H
#define PASSBLAME_SERVER_WEB_OFFER_H

#include "server/web/Archive.h"
#include "server/web/Site.h"
#include "server/web/Value.h"

namespace passblame::web {

/// What the page of a finding offers for download, and the commands for that.
/// Each name starts with the finding's ID, so that no two downloads clash.
class Offer {
public:
  static absl::StatusOr<Offer> of(const Site &From, const std::string &Id);

  const v1::Sighting &sighting() const { return Seen; }
  /// Returns the values for reproduce.html.
  Value view() const;

  using Sender = std::function<absl::Status(const TakeBytes &)>;
  /// Returns what sends the file that a link of the page calls \p Name.
  absl::StatusOr<Sender> open(const std::string &Name) const;

private:
  Offer(const Site &From, v1::Sighting Seen)
      : From(From), Seen(std::move(Seen)) {}

  /// The files in the archive have no prefix.
  std::optional<Bundle> bundle(bool HasPrefix) const;
  /// Returns all that the page links to, except for the archive.
  std::vector<BundleFile> singleFiles(const Bundle &Made) const;
  std::string folder() const { return "bug-" + shortId(); }
  std::string archiveName() const { return folder() + ".tar.gz"; }
  std::string prefix() const { return shortId() + "-"; }
  std::string shortId() const { return Seen.finding().id().substr(0, 8); }

  const Site &From;
  v1::Sighting Seen;
  std::optional<v1::Reproducer> Stored;
};

} // namespace passblame::web

#endif
