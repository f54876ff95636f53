// Words for what the evaluator has found.

#ifndef PASSBLAME_SUPPORT_TEXT_WRONGCODE_H
#define PASSBLAME_SUPPORT_TEXT_WRONGCODE_H

#include "proto/report.pb.h"

#include <string>

namespace passblame {

/// The message of a finding in \p Function: what differs, and then the input.
std::string describe(const v1::Counterexample &Shown,
                     const std::string &Function);

/// Such as "3 not reached by any input, 1 relying on its callers".
std::string describeGaps(const v1::Judged &Judged);
/// Such as "wrong-code judged 40 of 44 changes", and the gaps.
std::string describe(const v1::Judged &Judged);

/// How a run has ended early, and where.
std::string describeEnd(const v1::ProgramRun &Run);
/// Names the first line of the output that differs, or else the ending.
v1::Counterexample compareRuns(const v1::ProgramRun &Right,
                               const v1::ProgramRun &Wrong);

} // namespace passblame

#endif
