#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_CRASHRECORD_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_CRASHRECORD_H

#include "proto/report.pb.h"

#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>

namespace passblame {

/// A string that needs no allocation, so that a signal handler can set it and
/// another process can read it.
template <size_t Capacity> class FixedString {
public:
  void set(llvm::StringRef Text) {
    Size = std::min(Text.size(), Capacity);
    std::copy_n(Text.begin(), Size, Bytes.data());
  }
  llvm::StringRef get() const {
    return {Bytes.data(), std::min(Size, Capacity)};
  }

private:
  size_t Size = 0;
  std::array<char, Capacity> Bytes;
};

/// What a process is busy with, which decides whose fault its death is.
enum class Phase {
  /// passblame's own work.
  Internal,
  ReadingOptions,
  ReadingInput,
  BuildingPipeline,
  InPass,
  /// Stamping or verifying what a pass left.
  VerifyingIR,
  VerifyingMachineIR,
};

enum class ExitCause {
  Unrecorded,
  Signal,
  FatalError,
  /// An error diagnostic, or a fatal error that is not LLVM's fault.
  Refusal,
  OutOfMemory,
  /// Time ran out inside an execution that had used half of it.
  Hang,
  Timeout,
};

/// Where a job or a run notes each step before taking it, so that any death has
/// a name. A job may scribble here, so nothing in it is trusted to be in range.
struct CrashRecord {
  /// The pass that has control, as in v1::Finding.
  struct Site {
    FixedString<128> Pass;
    FixedString<256> Label;
    FixedString<8192> Function;
    v1::Tool Stage = v1::TOOL_UNSPECIFIED;
    uint32_t Execution = 0, Occurrence = 0, BisectLimit = 0, BisectOffset = 0;
    std::optional<uint32_t> Instance;
  };

  v1::Finding site() const;
  v1::Progress progress() const;

  Phase CurrentPhase = Phase::Internal;
  v1::Twin Twin = v1::TWIN_UNSPECIFIED;
  /// The current moment, and the last one at which all was well.
  uint32_t Boundary = 0, ValidAt = 0;
  Site At;
  /// The assembly printer may look for source files, and do without them.
  bool SourcesAreOptional = false;

  ExitCause Cause = ExitCause::Unrecorded;
  int Signal = 0;
  FixedString<4096> Message;
  std::array<void *, 96> Stack;
  int Depth = 0;
  /// The first thing that the sandbox refused, as "open PATH" or the like.
  FixedString<32> DeniedAction;
  FixedString<1024> DeniedObject;
};

/// Memory that a worker shares with its job and the job's runs.
struct SharedRecords {
  CrashRecord Job;
  /// Runs take turns at these, so two can live at once.
  std::array<CrashRecord, 2> Runs;
  /// The run that the job waits for, counted from one.
  uint32_t AwaitedRun = 0;

  CrashRecord &ofRun(uint32_t Run) { return Runs[Run % Runs.size()]; }
};

/// Mapped on first use, and inherited by the worker's children.
SharedRecords &sharedRecords();

/// This process's own: the job's, unless it has adopted another.
CrashRecord &crashRecord();
void setCrashRecord(CrashRecord &Own);

/// Sets the phase for a scope.
class PhaseScope {
public:
  explicit PhaseScope(Phase Now)
      : Before(std::exchange(crashRecord().CurrentPhase, Now)) {}
  PhaseScope(const PhaseScope &) = delete;
  PhaseScope &operator=(const PhaseScope &) = delete;
  ~PhaseScope() { crashRecord().CurrentPhase = Before; }

private:
  Phase Before;
};

} // namespace passblame

#endif
