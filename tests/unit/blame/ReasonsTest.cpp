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

TEST(Reasons, KeepTheCauseOfARefusalInTheirSummary) {
  for (auto [Detail, Cause] : {
           std::pair{"<unknown>:0:0: in function f void (i32): no alloca here",
                     "no alloca here"},
           {"<inline asm>:1:2: error: invalid mnemonic 'bogus'\n  bogus",
            "invalid mnemonic '...'"},
           {"a.c:3:1: in function g void (): 0x...: i64 = GlobalAddress<ptr "
            "@g> 0 too many arguments",
            "too many arguments"},
       })
    EXPECT_EQ(summarize(makeReason(v1::REASON_PASS_REFUSES,
                                   {{"file", "a.c"}, {"detail", Detail}}),
                        "a.c"),
              std::string("LLVM refuses the input: ") + Cause);
}

TEST(Reasons, AreSummarizedAlikeForEachInput) {
  for (const char *Path : {"a.ll", "odd; name: b.ll"}) {
    v1::Reason Refused =
        makeReason(v1::REASON_PASS_REFUSES, {{"file", Path}, {"detail", Path}});
    EXPECT_EQ(summarize(Refused, Path), "LLVM refuses the input: FILE");
    EXPECT_EQ(summarize(makeReason(v1::REASON_ONE_TWIN_ENDS_EARLY,
                                   {{"twin", "debug"}}, Refused),
                        Path),
              "only the run with debug info ends early: LLVM refuses the "
              "input: FILE");
  }
  EXPECT_EQ(
      summarize(makeReason(v1::REASON_TIME_LIMIT, {{"seconds", "2"}}), "a.ll"),
      "a run took more than 2 s of CPU time, and no single pass was to blame");
}
