#ifndef PASSBLAME_TESTS_UNIT_BLAME_EXPECTATIONS_H
#define PASSBLAME_TESTS_UNIT_BLAME_EXPECTATIONS_H

#include "support/text/EnumNames.h"
#include "tests/unit/blame/ScriptedRunner.h"

#include <gmock/gmock.h>

namespace passblame {

/// The findings, each as "KIND PASS#EXECUTION FUNCTION", or else the verdict
/// and its reason.
inline std::string outcome(const v1::Report &Report) {
  if (Report.has_reason())
    return spell(Report.verdict()) + ": " + spell(Report.reason().code());
  std::string Text;
  for (const v1::Finding &Finding : Report.findings())
    Text += (Text.empty() ? "" : ", ") + spell(Finding.kind()) + " " +
            Finding.pass() + "#" + std::to_string(Finding.execution()) + " " +
            Finding.function();
  return Report.verdict() == v1::VERDICT_FINDING ? Text
                                                 : spell(Report.verdict());
}

inline std::string verify(ScriptedRunner &Engine) {
  return outcome(Engine.check({v1::CHECK_VERIFY}));
}

inline std::string compareTwins(ScriptedRunner &Engine) {
  return outcome(Engine.check({v1::CHECK_VERIFY, v1::CHECK_DEBUG_VARIANCE}));
}

} // namespace passblame

#endif
