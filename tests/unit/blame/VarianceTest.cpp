#include "tests/unit/blame/Expectations.h"

using namespace passblame;
using Module = ScriptedModule;
using testing::ElementsAre;

static void part(Module &M) { M.Code["f"] += M.HasDebugInfo ? 10 : 20; }
static void meet(Module &M) { M.Code["f"] = 5; }
static void change(Module &M) { M.Code["f"] *= 3; }

TEST(Twins, ThatPartAndMeetAgainAreClean) {
  ScriptedRunner Engine({{"a", "f", part}, {"b", "f", meet}});
  EXPECT_EQ(compareTwins(Engine), "clean");
  EXPECT_EQ(Engine.Runs.size(), 2U);
}

TEST(Twins, BlameThePassAfterWhichTheyNeverMeet) {
  ScriptedRunner Engine({{"a", "f", part},
                         {"b", "f", meet},
                         {"quiet"},
                         {"c", "f", part},
                         {"d", "f", change}});
  ASSERT_EQ(compareTwins(Engine), "debug-variance c#4 f");

  const v1::Finding &Finding = Engine.Answer.report().findings(0);
  EXPECT_EQ(Finding.diff(), "@@ -1 +1 @@\n-25 code\n+15 code");
  std::vector<std::string> Steps;
  for (const v1::History::Step &Step : Finding.history().steps())
    Steps.push_back(Step.pass() +
                    (Step.twins_apart() ? " apart" : " together"));
  EXPECT_THAT(Steps, ElementsAre("a apart", "b together", "c apart"));
  EXPECT_EQ(Finding.history().steps(2).quiet_before(), 1U);
}

TEST(Twins, DoNotBlameTheInlinerForCarryingADifference) {
  ScriptedRunner Engine({{"a", "f", part}, {"inline", "g", [](Module &M) {
                                              M.Code["g"] += M.Code["f"];
                                            }}});
  Engine.Calls["g"] = {"f"};
  ASSERT_EQ(compareTwins(Engine), "debug-variance a#1 f");
  EXPECT_THAT(Engine.Answer.report().findings(0).affected_functions(),
              ElementsAre("g"));
}

TEST(Twins, BlameACallersPassThatReadsDebugInfoItself) {
  ScriptedRunner Engine(
      {{"a", "f", part},
       {"b", "g", [](Module &M) { M.Code["g"] = M.HasDebugInfo ? 2 : 3; }}});
  Engine.Calls["g"] = {"f"};
  EXPECT_EQ(compareTwins(Engine), "debug-variance a#1 f, debug-variance b#2 g");
}

TEST(Twins, BlameTheHiddenCauseAndNotThePassThatShowsIt) {
  ScriptedRunner Engine(
      {{"a"},
       {"cause", "f", [](Module &M) { M.Hidden = M.HasDebugInfo; }},
       {"b"},
       {"c"},
       {"shows", "f", [](Module &M) { M.Code["f"] = M.Hidden ? 2 : 3; }}});
  EXPECT_EQ(compareTwins(Engine), "debug-variance cause#2 f");
}

TEST(Twins, ThatDifferByChanceAreNoVariance) {
  auto Toss = [](Module &M) {
    M.Code["f"] = M.IsFresh || M.HasDebugInfo ? 2 : 3;
  };
  ScriptedRunner Engine({{"a"}, {"b", "f", Toss}});
  EXPECT_EQ(compareTwins(Engine), "nondeterminism b#2 f");
  EXPECT_FALSE(Engine.Answer.reusable());
}

TEST(Twins, ThatDifferOnlyOnceAreNeitherBlamedNorClean) {
  ScriptedRunner Engine(
      {{"a", "f", [](Module &M) { M.Code["f"] = M.Run == 2 ? 2 : 3; }}});
  EXPECT_EQ(compareTwins(Engine), "inconclusive: output-is-unstable");
}

TEST(Twins, AreComparedAroundAPassThatIsMeantToReadLines) {
  ScriptedRunner Alone({{"a"}, {"asan", "f", part}, {"b"}});
  EXPECT_EQ(compareTwins(Alone), "clean");
  ScriptedRunner Before({{"a", "f", part}, {"asan", "f", part}, {"b"}});
  EXPECT_EQ(compareTwins(Before), "debug-variance a#1 f");
  ScriptedRunner After({{"a"}, {"asan", "f", part}, {"b", "f", part}});
  EXPECT_EQ(compareTwins(After), "debug-variance b#3 f");
}

TEST(Twins, OfWhichOneIsRefusedAreNotClean) {
  auto Refuse = [](Module &M) {
    if (M.HasDebugInfo)
      M.Refuses = v1::REASON_PASS_REFUSES;
  };
  ScriptedRunner Engine({{"a", "f", Refuse}});
  EXPECT_EQ(compareTwins(Engine), "inconclusive: one-twin-ends-early");
  EXPECT_EQ(Engine.Answer.report().reason().cause().code(),
            v1::REASON_PASS_REFUSES);
}
