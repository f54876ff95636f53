// Reads what a compiler prints while it runs: which pass starts, the dumps
// between the passes, and all else.

#ifndef PASSBLAME_PIPELINES_STOCK_LOG_LOG_H
#define PASSBLAME_PIPELINES_STOCK_LOG_LOG_H

#include "pipelines/stock/log/Messages.h"
#include "pipelines/stock/log/PassNames.h"
#include "pipelines/stock/process/ToolProcess.h"
#include "proto/run.pb.h"

#include <optional>
#include <unordered_set>

namespace passblame {

/// One pass at work on one unit. In the code generator, analyses count too.
struct Execution {
  /// The function is empty for a module.
  const std::string *Label, *Function;
  v1::Tool Stage;
  v1::Reach Reach;
  /// Counted through both stages. Zero for a pass that cannot be skipped.
  unsigned BisectLimit = 0;
  /// In the code generator: it says that it has changed something.
  bool ReportsChange = false;
  /// In the optimiser: its unit is a loop.
  bool IsOnLoop = false;
  /// The instructions of its function as it starts. Zero if the log lacks them.
  unsigned SizeBefore = 0;
};

/// Code that a -print option has written.
struct Dump {
  bool IsBefore = false;
  /// What follows "Before" or "After". It starts with the pass's label.
  std::string Title;
  std::string Text;

  bool isOf(const Execution &Pass) const {
    return Title.starts_with(*Pass.Label + " ");
  }
};

class Log {
public:
  /// Where the run is.
  enum class Phase {
    BeforePasses,
    InPass,
    BetweenPasses,
    /// The verifier that -verify-each runs on what the last pass could change.
    VerifyingLastPass,
    /// Any other, such as the one at the end of the optimiser.
    VerifyingIR,
    VerifyingMachineCode,
  };

  /// Called with each dump as it ends.
  std::function<void(const Log &, const Dump &)> OnDump;
  /// Called with each line that is no event, and no part of a dump.
  std::function<void(std::string_view)> OnOtherLine;
  /// The run is stopped once an execution with a higher number starts.
  unsigned StopAfter = UINT32_MAX;

  Log() = default;
  Log(const Log &) = delete;
  Log &operator=(const Log &) = delete;

  LineEffect read(std::string_view Line);
  /// Another program may follow, which counts -opt-bisect-limit from 1 again.
  void endProgram();

  /// The number of the last execution. They count from 1.
  unsigned count() const { return Executions.size(); }
  const Execution &at(unsigned Number) const { return Executions[Number - 1]; }
  /// Names an execution, as in a finding.
  v1::Finding site(unsigned Number) const;

  Phase Now = Phase::BeforePasses;
  /// The function that a verifier is looking at, if it is one function.
  std::string Verified;
  /// For each function, the last execution after which its machine code was
  /// found valid.
  std::map<std::string, unsigned> MachineCodeValidAt;
  unsigned LastBisectLimit = 0;
  /// The optimiser's passes that -opt-bisect-limit has kept from running. It is
  /// filled in only if ListsSkipped is set.
  std::vector<Execution> Skipped;
  bool ListsSkipped = false;
  bool HasStartedOptimizer = false, HasStartedCodegen = false;
  /// What the preloaded library has said that it does.
  bool PreloadVerifies = false, PreloadMadeTwin = false,
       PreloadStripped = false, PreloadHasFailed = false;

  Messages Said;
  PassNames Names;
  /// Of the last code generator that has started.
  Schedule CodegenPasses;

private:
  bool readEvent(std::string_view Line);
  void readOptimizerPass(std::string_view Text);
  void readSkippedPass(std::string_view Text);
  /// \p Unit is as the optimiser prints it, without a size.
  Execution onUnit(std::string_view Label, std::string_view Unit, bool IsLoop);
  const std::string *intern(std::string_view Text);
  void readCodegenEvent(std::string_view Text);
  void readBisectLine(std::string_view Text);
  void start(const Execution &Next);
  void endDump();
  void endSchedule();

  std::vector<Execution> Executions;
  std::unordered_set<std::string> Strings;
  std::optional<Dump> OpenDump;
  std::optional<std::string> ScheduleArguments;
  std::vector<std::string> ScheduleLines;
  /// The line of a loop pass may not name its function.
  std::string LastFunction;
  bool FunctionsHaveSizes = false, IsInPreload = false;
  /// The optimiser numbers a pass before it starts it.
  unsigned NextBisectLimit = 0;
  std::string NextName;
  /// What turns the number in a line into that of the user's command.
  int BisectBase = 0;
  unsigned OptimizerBisectLimits = 0;
};

} // namespace passblame

#endif
