#ifndef PASSBLAME_CLIENT_RENDER_STYLE_H
#define PASSBLAME_CLIENT_RENDER_STYLE_H

#include "support/text/Strings.h"

#include <string>
#include <vector>

namespace passblame {

/// Prepares text for a stream. Names and messages come from untrusted modules,
/// so control characters in them are always made visible.
class TextStyle {
public:
  bool UsesColor = false;
  /// The options that a suggested command needs to reach the same database.
  std::string ServiceOptions;
  /// The options that give `repro` the plugins and compilers that the user has
  /// just named.
  std::string ReproOptions;
  /// Where the daemon serves pages, if it does.
  std::string PagesUrl;

  /// Returns a line with the address of a page, or nothing without PagesUrl.
  std::string link(const std::string &Path) const;

  /// Returns a line that starts with "note: ".
  std::string note(const std::string &Text) const {
    return faint("note: " + Text) + "\n";
  }

  std::string plain(std::string_view Text) const {
    return escapeControls(Text);
  }
  std::string bold(std::string_view Text) const { return paint("1", Text); }
  std::string faint(std::string_view Text) const { return paint("2", Text); }
  std::string red(std::string_view Text) const { return paint("31", Text); }
  std::string green(std::string_view Text) const { return paint("32", Text); }
  std::string yellow(std::string_view Text) const { return paint("33", Text); }

  using Table = std::vector<std::vector<std::string>>;
  /// Aligns the columns. The first row is the heading.
  std::string table(const Table &Rows) const;

private:
  std::string paint(std::string_view Code, std::string_view Text) const;
};

} // namespace passblame

#endif
