#include "tests/unit/blame/Expectations.h"

using namespace passblame;
using Module = ScriptedModule;
using testing::Contains;

static void lose(Module &M) { M.Loses = true; }

static std::string findLosses(ScriptedRunner &Engine) {
  Engine.Request.add_metadata("tbaa");
  return outcome(Engine.check({v1::CHECK_METADATA_LOSS}));
}

TEST(Checks, ReportWhatTheirListenerFindsTwice) {
  ScriptedRunner Engine({{"a"}, {"b", "f", lose}});
  ASSERT_EQ(findLosses(Engine), "metadata-loss b#2 f");
  EXPECT_EQ(Engine.Answer.report().findings(0).message(), "it is lost\nhere");

  ScriptedRunner Once({{"a", "f", [](Module &M) { M.Loses = M.Run == 2; }}});
  EXPECT_EQ(findLosses(Once), "inconclusive: loss-did-not-repeat");
}

TEST(Checks, DoNotRunAfterAFailureAndSaySo) {
  ScriptedRunner Engine(
      {{"a", "f", lose}, {"b", "f", [](Module &M) { M.Broken = "f"; }}});
  EXPECT_EQ(findLosses(Engine), "verifier b#2 f");
  EXPECT_TRUE(Engine.Answer.report().incomplete());
  EXPECT_THAT(Engine.Answer.report().notes(),
              Contains("metadata-loss was not checked, because a pass fails"));
}

TEST(Checks, RefuseAnInputThatTheyCannotJudge) {
  ScriptedRunner MachineIR({{"a"}});
  MachineIR.Input.IsMachineIR = true;
  EXPECT_EQ(findLosses(MachineIR), "inconclusive: check-needs-ir");
  ScriptedRunner NoTags({{"a"}});
  NoTags.Input.IsTbaaDiscarded = true;
  EXPECT_EQ(findLosses(NoTags), "invalid-input: tbaa-discarded");
}

TEST(Checks, ThatTheEngineLacksGetNoRunAndAreNotClean) {
  for (v1::Check Lacking :
       {v1::CHECK_DEBUG_VARIANCE, v1::CHECK_METADATA_LOSS}) {
    ScriptedRunner Engine({{"a", "f", lose}});
    Engine.Unsupported = Lacking;
    EXPECT_EQ(outcome(Engine.check({v1::CHECK_VERIFY, Lacking})),
              "inconclusive: check-not-supported");
    EXPECT_EQ(Engine.Runs.size(), 1U);
  }
}

TEST(CompilerReplay, IsCleanOnlyIfItWritesWhatTheCompilerDid) {
  auto Replay = [](const Runner::OutputComparison &Comparison) {
    ScriptedRunner Engine({{"a"}});
    Engine.Request.mutable_origin()->set_output("clang.o");
    Engine.Comparison = Comparison;
    return compareTwins(Engine);
  };
  EXPECT_EQ(Replay({}), "clean");
  EXPECT_EQ(Replay({.FirstDifference = "section .text"}),
            "inconclusive: replay-output-differs");
  EXPECT_EQ(Replay({.Error = "it is no object"}),
            "inconclusive: replay-not-comparable");
}
