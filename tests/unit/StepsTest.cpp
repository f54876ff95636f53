#include "client/searches/regress/Steps.h"
#include "pipelines/blame/StepRecorder.h"
#include "support/text/Views.h"

#include <gtest/gtest.h>

using namespace passblame;

/// Each word is PASS on the module, PASS:FUNCTION, or PASS:FUNCTION:loop.
static Steps run(std::string_view Text) {
  v1::Measurement Listed;
  StepRecorder Recorder(Listed);
  for (std::string_view Word : split(Text, " ")) {
    std::vector<std::string_view> Parts = split(Word, ":");
    v1::Finding Site;
    Site.set_pass_label(std::string(Parts[0]));
    Site.set_stage(v1::TOOL_OPT);
    // A step without a number could not be skipped.
    Site.set_opt_bisect_limit(Listed.steps_size() + 1);
    v1::Measurement::Step &Step = Recorder.add(Site, Parts.size() > 2);
    if (Parts.size() > 1)
      Step.add_functions(Recorder.indexOf(std::string(Parts[1])));
  }
  return Steps(Listed);
}

static std::pair<size_t, bool> place(const char *From, size_t Index,
                                     const char *To) {
  Place Found = placeOf(run(From), Index, run(To));
  return {Found.Before, Found.HasCounterpart};
}

TEST(Steps, APassIsPairedOnItsOwnFunction) {
  EXPECT_EQ(place("ipsccp sroa:f dce:f sroa:g dce:g", 3,
                  "ipsccp new:f sroa:f dce:f new:g sroa:g dce:g"),
            std::make_pair(size_t{5}, true));
}

TEST(Steps, ARepeatedPassIsPairedByItsNeighbours) {
  EXPECT_EQ(place("dce:f sroa:f dce:f gvn:f", 2, "sroa:f dce:f gvn:f dce:f"),
            std::make_pair(size_t{1}, true));
}

TEST(Steps, APassThatIsGoneFollowsTheLastThatIsNot) {
  EXPECT_EQ(place("sroa:f old:f gvn:f", 1, "sroa:f new:f gvn:f"),
            std::make_pair(size_t{1}, false));
}

TEST(Steps, LoopsAreCountedFromTheLast) {
  // The first of three loops has been deleted by the time of the second.
  const char *Older = "lcssa:f idiom:f:loop delete:f:loop idiom:f:loop "
                      "delete:f:loop idiom:f:loop delete:f:loop";
  const char *Newer = "lcssa:f idiom:f:loop new:f:loop delete:f:loop "
                      "idiom:f:loop new:f:loop delete:f:loop";
  EXPECT_EQ(place(Older, 4, Newer), std::make_pair(size_t{3}, true));
  EXPECT_EQ(place(Older, 5, Newer), std::make_pair(size_t{4}, true));
}
