#include "tests/unit/blame/Expectations.h"

#include <random>

using namespace passblame;
using Module = ScriptedModule;

static void breakF(Module &M) { M.Broken = "f"; }
static void crash(Module &M) { M.Dies = v1::FINDING_KIND_CRASH; }

static auto crashInRuns(std::set<unsigned> Runs) {
  return [Runs = std::move(Runs)](Module &M) {
    if (Runs.contains(M.Run))
      crash(M);
  };
}

TEST(Windows, ACleanModuleTakesOneRun) {
  ScriptedRunner Engine({{"a"}, {"b"}});
  EXPECT_EQ(verify(Engine), "clean");
  EXPECT_EQ(Engine.Runs.size(), 1U);
  EXPECT_TRUE(Engine.Answer.reusable());
}

TEST(Windows, ABreakIsBlamedEvenIfALaterPassRepairsIt) {
  ScriptedRunner Engine({{"a"}, {"b", "f", breakF}, {"c", "f", [](Module &M) {
                                                       M.Broken = "";
                                                     }}});
  EXPECT_EQ(verify(Engine), "verifier b#2 f");
  // The first run, one replay, and one for the history.
  EXPECT_EQ(Engine.Runs.size(), 3U);
}

TEST(Windows, NarrowToThePassThatBrokeAnotherFunction) {
  std::minstd_rand Random(1); // NOLINT(bugprone-random-generator-seed)
  for (int Round = 0; Round < 50; ++Round) {
    std::vector<ScriptedPass> Passes(1 + Random() % 400, {"innocent", "g"});
    size_t Guilty = Random() % Passes.size();
    Passes[Guilty] = {"guilty", "g", breakF};
    // The alarm comes after this pass, or only at the end of the run.
    if (Round % 2)
      Passes.push_back({"messenger", "f"});
    ScriptedRunner Engine(Passes);
    EXPECT_EQ(verify(Engine),
              "verifier guilty#" + std::to_string(Guilty + 1) + " f");
  }
}

TEST(Windows, ACrashOnBrokenIRIsTheFaultOfThePassThatBrokeIt) {
  ScriptedRunner Engine({{"a", "g", breakF}, {"b", "g"}, {"c", "g", crash}});
  EXPECT_EQ(verify(Engine), "verifier a#1 f");
}

TEST(Windows, ATwinThatStartsBrokenBlamesNoPass) {
  ScriptedRunner Engine({{"a"}, {"b"}});
  Engine.Prepare = [](Module &M) { M.Broken = M.HasDebugInfo ? "f" : ""; };
  EXPECT_EQ(compareTwins(Engine), "inconclusive: twin-is-invalid");
}

TEST(FlakyFailures, ABreakThatDoesNotRepeatIsNeitherBlamedNorClean) {
  ScriptedRunner Engine(
      {{"a", "f", [](Module &M) { M.Broken = M.Run == 1 ? "f" : ""; }}});
  EXPECT_EQ(verify(Engine), "inconclusive: failure-did-not-repeat");
  EXPECT_EQ(Engine.Answer.report().error(),
            "a failure did not repeat: verifier at a in f (it went wrong)");
  EXPECT_FALSE(Engine.Answer.reusable());
}

// After a crash, run 2 only sets the target up.
TEST(FlakyFailures, ACrashGetsThreeChancesToRepeat) {
  ScriptedRunner Repeats({{"a"}, {"b", "f", crashInRuns({1, 5})}});
  EXPECT_EQ(verify(Repeats), "crash b#2 f");
  ScriptedRunner TooLate({{"a"}, {"b", "f", crashInRuns({1, 6})}});
  EXPECT_EQ(verify(TooLate), "inconclusive: failure-did-not-repeat");
}

TEST(FlakyFailures, ACrashInAnotherExecutionConfirmsNothing) {
  ScriptedRunner Engine(
      {{"a", "f", crashInRuns({3, 4, 5})}, {"a", "f", crashInRuns({1})}});
  EXPECT_EQ(verify(Engine), "inconclusive: failure-did-not-repeat");
}

TEST(FlakyFailures, AClientThatKnowsTheFailureCanSkipTheConfirmation) {
  ScriptedRunner Engine({{"a", "f", crashInRuns({1})}});
  Engine.Request.set_hasty(true);
  EXPECT_EQ(verify(Engine), "crash a#1 f");
}

TEST(Failures, OneInBothTwinsIsOneFinding) {
  ScriptedRunner Engine({{"a"}, {"b", "f", crash}});
  ASSERT_EQ(compareTwins(Engine), "crash b#2 f");
  EXPECT_EQ(Engine.Answer.report().findings(0).twin(), v1::TWIN_BOTH);
}

TEST(Failures, AHangOfBothTwinsIsNotWaitedForAgainNorReused) {
  int Waits = 0;
  auto Hang = [&](Module &M) {
    M.Dies = v1::FINDING_KIND_HANG;
    ++Waits;
  };
  ScriptedRunner Engine({{"a"}, {"b", "f", Hang}});
  EXPECT_EQ(compareTwins(Engine), "hang b#2 f");
  EXPECT_EQ(Waits, 2);
  EXPECT_FALSE(Engine.Answer.reusable());
}

TEST(Failures, ThePipelinesOwnVerifierIsNeverGuilty) {
  ScriptedRunner Engine({{"a"}, {"verify", "f", crash}});
  EXPECT_EQ(verify(Engine), "inconclusive: break-without-pass");
}

TEST(Failures, ACrashThatNeedsAnUnknownCpuIsTheInputsFault) {
  // Run 2 is the one without the CPUs.
  ScriptedRunner Engine({{"a", "f", crashInRuns({1})}});
  Engine.Input.HasUnknownCpu = true;
  EXPECT_EQ(verify(Engine), "invalid-input: cpu-of-other-target");
  EXPECT_TRUE(Engine.Runs.back().variant().without_unknown_cpus());
}
