// A run only raises the alarm. These replay it, to decide which pass is guilty.

#ifndef PASSBLAME_PIPELINES_BLAME_FAILURES_CONFIRM_H
#define PASSBLAME_PIPELINES_BLAME_FAILURES_CONFIRM_H

#include "pipelines/blame/Investigation.h"

#include <variant>

namespace passblame {

/// The guilty pass, or why none can be named.
using Confirmation = std::variant<v1::Finding, v1::Reason>;

/// Narrows a window around the break until one step is left: the whole module
/// is valid before it and broken after it.
Confirmation confirmBrokenIR(Investigation &Inv, const Run &Original,
                             v1::Failure Failed);

/// A pass is blamed for a crash, a hang or a lack of memory only if it fails in
/// the same way again, on a valid module.
Confirmation confirmCrash(Investigation &Inv, const Run &Original,
                          const v1::Failure &Failed, bool IsInBothTwins);

/// One replay confirms the failures of all functions.
std::vector<Confirmation>
confirmBrokenMachineCode(Investigation &Inv, const Run &Original,
                         std::vector<v1::Failure> Pending);

inline bool isBrokenIR(const v1::Failure &Failed) {
  return Failed.finding().kind() == v1::FINDING_KIND_VERIFIER;
}

inline bool isBrokenMachineCode(const v1::Failure &Failed) {
  return Failed.finding().kind() == v1::FINDING_KIND_MACHINE_VERIFIER;
}

bool isSameFailure(const v1::Finding &A, const v1::Finding &B);

/// For a reason that speaks of a failure.
Facts factsOf(const v1::Finding &Failure);

} // namespace passblame

#endif
