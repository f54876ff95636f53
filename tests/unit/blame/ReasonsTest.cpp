#include "support/text/Reasons.h"

#include "support/text/EnumNames.h"

#include <gtest/gtest.h>

using namespace passblame;

TEST(Reasons, AllHaveWords) {
  for (const auto &[Name, Code] : spellings<v1::ReasonCode>())
    EXPECT_NE(describe(makeReason(Code, {{"detail", "it is so"}})), "") << Name;
}

TEST(Reasons, LeaveOutWhatIsNotKnown) {
  EXPECT_EQ(describe(makeReason(v1::REASON_UNKNOWN_PASS, {{"pass", "gnv"}})),
            "unknown pass 'gnv' in the pipeline");
  EXPECT_EQ(describe(makeReason(v1::REASON_UNKNOWN_PASS,
                                {{"pass", "gnv"}, {"suggestion", "gvn"}})),
            "unknown pass 'gnv' in the pipeline; did you mean 'gvn'?");
  EXPECT_EQ(describe(makeReason(v1::REASON_DIFFERENCE_DID_NOT_REPEAT)),
            "a difference in the module's globals did not repeat");
}

TEST(Reasons, KeepFactsAsText) {
  EXPECT_EQ(
      describe(makeReason(v1::REASON_EMPTY_FILE, {{"file", "[{cause}].ll"}})),
      "[{cause}].ll is empty");
}

TEST(Reasons, AreSummarizedAlikeForEachInput) {
  for (const char *Path : {"a.ll", "odd; name: b.ll"}) {
    v1::Reason Refused =
        makeReason(v1::REASON_PASS_REFUSES, {{"file", Path}, {"detail", Path}});
    EXPECT_EQ(summarize(Refused, Path), "LLVM refuses the input");
    EXPECT_EQ(summarize(makeReason(v1::REASON_ONE_TWIN_ENDS_EARLY,
                                   {{"twin", "debug"}}, Refused),
                        Path),
              "only the debug twin ends early: LLVM refuses the input");
  }
  EXPECT_EQ(
      summarize(makeReason(v1::REASON_TIME_LIMIT, {{"seconds", "2"}}), "a.ll"),
      "a run took more than 2 s of CPU time, and no single pass was to blame");
}
