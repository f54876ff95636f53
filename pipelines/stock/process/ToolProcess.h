// Runs one of the compiler's programs under limits, and reads what it prints.

#ifndef PASSBLAME_PIPELINES_STOCK_PROCESS_TOOLPROCESS_H
#define PASSBLAME_PIPELINES_STOCK_PROCESS_TOOLPROCESS_H

#include "pipelines/stock/process/Sandbox.h"

#include <functional>
#include <string_view>

namespace passblame {

struct Command {
  /// The first is the path of the program.
  std::vector<std::string> Words;
  /// NAME=VALUE, besides the worker's own environment.
  std::vector<std::string> Environment;
  /// The file on its standard input, if any.
  std::string Stdin;
  std::filesystem::path Folder;
};

struct ToolLimits {
  /// In all, and without any progress that the reader sees.
  double CpuSeconds = 0, CpuSecondsInStep = 0;
  uint32_t MemoryMib = 0;
  /// Null for a program that is not confined.
  const Sandbox *Confined = nullptr;
};

struct ToolExit {
  /// Why passblame has ended it, if it has.
  enum class Cut { No, TimeLimit, Stalled, Stopped };

  Cut WasCut = Cut::No;
  /// At most one of these is not zero.
  int Status = 0, Signal = 0;
  double CpuSeconds = 0;
  /// Since the reader last saw progress, and the memory in use at that time.
  double CpuSecondsInLastStep = 0;
  uint32_t MibBeforeLastStep = 0;

  bool succeeded() const { return WasCut == Cut::No && !Status && !Signal; }
};

enum class LineEffect { None, Progress, Stop };
using LineReader = std::function<LineEffect(std::string_view)>;

/// Gives \p Read each line of stdout and stderr. Throws std::system_error if
/// the program cannot be started or confined.
ToolExit runTool(const Command &Tool, const ToolLimits &Limits,
                 const LineReader &Read);

} // namespace passblame

#endif
