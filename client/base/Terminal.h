#ifndef PASSBLAME_CLIENT_BASE_TERMINAL_H
#define PASSBLAME_CLIENT_BASE_TERMINAL_H

#include <chrono>
#include <cstdio>
#include <optional>
#include <string>

namespace passblame {

/// Whether \p Stream, which may be null, is a terminal and NO_COLOR is not set.
bool usesColor(FILE *Stream);

/// Shows progress on standard error. A terminal gets one line that is
/// rewritten, and a log gets a line now and then. Short work shows nothing.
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
