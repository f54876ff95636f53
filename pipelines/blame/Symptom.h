// Says when two findings are the same bug.

#ifndef PASSBLAME_PIPELINES_BLAME_SYMPTOM_H
#define PASSBLAME_PIPELINES_BLAME_SYMPTOM_H

#include "proto/report.pb.h"

#include <string>

namespace passblame {

/// The facts of a finding by which it is compared with others.
struct Symptom {
  explicit Symptom(const v1::Finding &Finding);

  /// A pass that loops while it allocates may reach either limit first, so
  /// running out of memory counts as a hang.
  v1::FindingKind Kind;
  /// As in the finding.
  std::string Pass, PassLabel, Function;
  bool IsFromListener;
  bool CausedByCfi;

  /// The message, or the signal and the top frames, without what depends on the
  /// module or on the build of LLVM. Empty if the kind and the pass say all.
  std::string Summary;

  /// How a stock tool shows the failure. At most one of these is set.
  struct StockEvidence {
    /// A literal part of LLVM's message, with no names, numbers or addresses.
    std::string Text;
    /// Such as "SEGV", for a crash without a message.
    std::string Signal;
    /// For a pass that calls exit.
    std::string ExitStatus;

    bool operator==(const StockEvidence &) const = default;
  } Evidence;

  /// The innermost frame of a crash. Empty if there is no stack.
  std::string CrashSite;
  /// The stack is as long as a finding may have it, as after an overflow.
  bool HasFullStack;
};

/// The most frames that a finding lists.
inline constexpr int MaxStackFrames = 32;

/// The last line of the message of a crash, such as "Aborted (SIGABRT)" or
/// "exited with status 3". Stored findings have these facts in no other form,
/// so Symptom reads them back, and the words are a part of the stored format.
std::string describeSignal(int Signal);
std::string describeExitStatus(int Status);

/// What differs between the places where two findings were seen. That decides
/// which of their facts have to agree.
enum class Across {
  /// Runs of one request, with or without debug info. The message may differ.
  Runs,
  /// Versions of LLVM. Either name of the pass may differ.
  Versions,
  /// A module and a reduced one. The function may differ. All else is strict,
  /// so that a reduction cannot slide to another bug.
  Reduction,
};

bool isSameBug(const Symptom &A, const Symptom &B, Across Difference);

/// Equal for the findings of one bug in any module and any LLVM. People keep
/// these in their repositories, so the ID of a finding must never change.
std::string groupId(const Symptom &Seen);

} // namespace passblame

#endif
