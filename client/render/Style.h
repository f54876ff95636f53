#ifndef PASSBLAME_CLIENT_RENDER_STYLE_H
#define PASSBLAME_CLIENT_RENDER_STYLE_H

#include <cstdio>
#include <string>
#include <vector>

namespace passblame {

/// Prepares text for a stream. Names and messages come from untrusted modules,
/// so control characters in them are always made visible.
class Style {
public:
  /// Coloured on a terminal, unless NO_COLOR is set.
  explicit Style(FILE *Stream);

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

bool isTerminal(FILE *Stream);

/// \p Word as a POSIX shell reads it back.
std::string shellQuote(const std::string &Word);

/// "1 pass" or "2 passes".
std::string count(size_t Number, std::string_view One, std::string_view Many);

} // namespace passblame

#endif
