#ifndef PASSBLAME_SUPPORT_REPRO_SIGNATURE_H
#define PASSBLAME_SUPPORT_REPRO_SIGNATURE_H

#include "proto/report.pb.h"

namespace passblame {

/// How a failure shows, without what changes as its module shrinks.
struct Symptom {
  /// A part of LLVM's message with no names, numbers or addresses. It may be
  /// empty.
  std::string Text;
  /// Such as "SEGV", for a death without a message.
  std::string Signal;
  /// For a pass that calls exit.
  std::string Status;

  bool operator==(const Symptom &) const = default;
};

Symptom symptomOf(const v1::Finding &Finding);

/// Strict, so that a reduction cannot slide to another bug.
bool isSameBug(const v1::Finding &A, const v1::Finding &B);

} // namespace passblame

#endif
