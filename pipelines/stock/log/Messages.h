#ifndef PASSBLAME_PIPELINES_STOCK_LOG_MESSAGES_H
#define PASSBLAME_PIPELINES_STOCK_LOG_MESSAGES_H

#include <deque>
#include <string>
#include <vector>

namespace passblame {

/// The lines of a log that are neither a trace nor a dump, within bounds.
class Messages {
public:
  /// Whether \p Line is the first that LLVM or a compiler prints as it dies.
  static bool startsDeath(std::string_view Line);

  void add(std::string_view Line);
  /// The run has moved on, so only an error still matters.
  void forgetRecent();

  bool isDying() const { return !Death.empty(); }

  /// The first lines since the run last moved on, up to its death.
  std::vector<std::string> Recent;
  /// The last few of those.
  std::deque<std::string> Last;
  /// From the first line of its death on.
  std::vector<std::string> Death;
  /// The first error diagnostic of the run, with the lines that follow it.
  std::vector<std::string> Error;
  /// LLVM has warned of a CPU that the target does not know.
  bool HasUnknownCpu = false;

private:
  bool IsInError = false, IsInMachineCode = false;
};

} // namespace passblame

#endif
