// Reasons for a verdict. They travel as data, and get their words here.

#ifndef PASSBLAME_SUPPORT_TEXT_REASONS_H
#define PASSBLAME_SUPPORT_TEXT_REASONS_H

#include "proto/report.pb.h"

#include <string>
#include <utility>
#include <vector>

namespace passblame {

/// Names and values, in valid UTF-8. Reasons.def shows which a code has.
using Facts = std::vector<std::pair<const char *, std::string>>;

v1::Reason makeReason(v1::ReasonCode Code, const Facts &Known = {},
                      const v1::Reason &Cause = {});

/// Empty if \p Why has no fact called \p Name.
std::string factOf(const v1::Reason &Why, const std::string &Name);

v1::Verdict verdictOf(const v1::Reason &Why);

/// The cause and the way out, for a person.
std::string describe(const v1::Reason &Why);

/// One line on the cause, without what is particular to the input \p Path.
std::string summarize(const v1::Reason &Why, const std::string &Path);

/// Sets the verdict, the reason and the error of \p Report.
void setReason(v1::Report &Report, const v1::Reason &Why);

} // namespace passblame

#endif
