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

/// What a process is doing. This decides what a crash is blamed on.
enum class Phase {
  /// passblame's own work.
  Internal,
  ReadingOptions,
  ReadingInput,
  BuildingPipeline,
  InPass,
  /// Stamping or verifying the result of a pass.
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
  /// The time limit expired in a pass execution that had used half of it.
  Hang,
  Timeout,
};

/// A record in shared memory. A job or a run writes each step here before
/// taking it, so that its parent can tell where it crashed. A faulty job can
/// overwrite the record, so a reader must not trust any field to be in range.
struct CrashRecord {
  /// The pass that is running. The fields are those of v1::Finding.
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
  /// The current boundary (see PassTracker), and the last one at which the IR
  /// was known to be valid.
  uint32_t Boundary = 0, ValidAt = 0;
  Site At;
  /// Set while the assembly printer may try to open source files. It works
  /// without them, so a failed open is no sandbox violation.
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
  /// Runs alternate between these records, so two runs can be alive at once.
  std::array<CrashRecord, 2> Runs;
  /// The run that the job waits for, counted from one.
  uint32_t AwaitedRun = 0;

  CrashRecord &ofRun(uint32_t Run) { return Runs[Run % Runs.size()]; }
};

/// Returns the shared memory. It is mapped on first use, and the worker's
/// children inherit it.
SharedRecords &sharedRecords();

/// Returns this process's record, which is the job's until setCrashRecord() is
/// called.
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
