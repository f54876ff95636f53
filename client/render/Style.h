#ifndef PASSBLAME_CLIENT_RENDER_STYLE_H
#define PASSBLAME_CLIENT_RENDER_STYLE_H

#include "support/text/Strings.h"

#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace passblame {

/// Prepares text for a stream. Names and messages come from untrusted modules,
/// so control characters in them are always made visible.
class Style {
public:
  /// Coloured on a terminal, unless NO_COLOR is set. \p Stream may be null.
  explicit Style(FILE *Stream, std::string Location = "",
                 std::string Pages = "", std::string Plugins = "");

  /// The options that a suggested command needs to reach the same store.
  const std::string Location;
  /// Where the daemon serves pages, if it does.
  const std::string Pages;
  /// The options that give `repro` the plugins that the user has just named.
  const std::string Plugins;

  /// A line with the address of a page, or else nothing.
  std::string link(const std::string &Path) const;

  std::string plain(std::string_view Text) const { return paint("", Text); }
  std::string bold(std::string_view Text) const { return paint("1", Text); }
  std::string faint(std::string_view Text) const { return paint("2", Text); }
  std::string red(std::string_view Text) const { return paint("31", Text); }
  std::string green(std::string_view Text) const { return paint("32", Text); }
  std::string yellow(std::string_view Text) const { return paint("33", Text); }

  /// Aligned columns. The first row is the heading.
  using Table = std::vector<std::vector<std::string>>;
  std::string table(const Table &Rows) const;

private:
  std::string paint(std::string_view Code, std::string_view Text) const;

  bool IsColoured;
};

/// Progress on standard error: one line that is rewritten on a terminal, and a
/// line now and then in a log. Work that is soon over shows none.
class StatusLine {
public:
  StatusLine() = default;
  StatusLine(const StatusLine &) = delete;
  StatusLine &operator=(const StatusLine &) = delete;
  ~StatusLine();

  /// On a terminal, \p Fraction is drawn as a bar.
  void show(const std::string &Line,
            std::optional<double> Fraction = std::nullopt);
  /// Prints a line that stays.
  void say(const std::string &Line);

private:
  std::chrono::steady_clock::time_point LastShown =
      std::chrono::steady_clock::now();
  bool IsOnScreen = false;
};

} // namespace passblame

#endif
