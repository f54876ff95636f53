#include "pipelines/blame/variance/Divergence.h"

#include <gtest/gtest.h>

using namespace passblame;

/// One letter for each execution's pass, and one for the state after it.
static v1::RunResult runOf(std::string_view Passes, std::string_view States) {
  v1::RunResult Run;
  v1::Trace &Steps = (*Run.mutable_traces())["f"];
  for (size_t I = 0; I < Passes.size(); ++I) {
    Steps.add_executions(I + 1);
    Steps.add_passes(Passes[I]);
    Steps.add_fingerprints(States[I]);
    Steps.add_reaches(v1::REACH_FUNCTION);
  }
  return Run;
}

using Start = std::array<unsigned, 2>;

static std::optional<Start> start(const v1::RunResult &Left,
                                  const v1::RunResult &Right) {
  std::optional<Divergence> Found =
      TracePair(Left, Right).lastingDivergence("f");
  return Found ? std::optional(Found->Start) : std::nullopt;
}

TEST(Divergence, RunsThatMeetAgainHaveNone) {
  EXPECT_EQ(start(runOf("abcd", "1224"), runOf("abcd", "1334")), std::nullopt);
}

TEST(Divergence, StartsAtTheLastParting) {
  EXPECT_EQ(start(runOf("abcde", "12455"), runOf("abcde", "13466")),
            (Start{4, 4}));
}

TEST(Divergence, PairsExecutionsPastAnExtraLoop) {
  EXPECT_EQ(start(runOf("alblc", "12444"), runOf("allblc", "133455")),
            (Start{4, 5}));
}

TEST(Divergence, TheSameStateAtOtherTimesIsNoAgreement) {
  EXPECT_EQ(start(runOf("abcd", "1233"), runOf("abcd", "1112")), (Start{2, 2}));
}

TEST(Divergence, CanStartAtAnExecutionThatOneRunLacks) {
  v1::RunResult Left = runOf("ac", "11"), Right = runOf("abc", "122");
  std::optional<Divergence> Found =
      TracePair(Left, Right).lastingDivergence("f");
  ASSERT_TRUE(Found);
  EXPECT_EQ(Found->Start, (Start{1, 2}));
  EXPECT_EQ(Found->HasStart, (std::array{false, true}));
}
