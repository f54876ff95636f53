#include "client/inputs/ToolCommand.h"

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

using namespace passblame;
using testing::ElementsAre;

static absl::StatusOr<Draft> parse(const std::string &Line) {
  std::vector<std::string> Words = absl::StrSplit(Line, ' ');
  return parseToolCommand(Words);
}

TEST(ToolCommand, FindsTheInputAmongValues) {
  for (const char *Line : {
           "opt in.ll -O2",
           "opt -S in.ll",
           "opt --passes sroa in.ll -o out.ll",
           "opt -o out.ll -p sroa -verify-each in.ll",
           "opt -verify-each in.ll -inline-threshold 5",
           "opt -profile-file other.bc in.ll",
           "opt -O2 in.ll\r",
           "llc -mtriple aarch64 -global-isel in.ll -o -",
       })
    EXPECT_EQ(parse(Line)->Module, "in.ll") << Line;
}

TEST(ToolCommand, ReadsStandardInputWithoutOne) {
  for (const char *Line : {"opt -p sroa", "opt -inline-threshold 5 -o out.bc",
                           "llc -verify-machineinstrs -"})
    EXPECT_EQ(parse(Line)->Module, "-") << Line;
}

TEST(ToolCommand, TakesOnlyFilesOut) {
  auto Command =
      parse("opt -load a.so --load-pass-plugin=b.so -opt-bisect-limit 3 "
            "-o=out -S in");
  EXPECT_THAT(Command->Request.plugins(), ElementsAre("a.so", "b.so"));
  EXPECT_THAT(Command->Request.arguments(),
              ElementsAre("-opt-bisect-limit", "3", "-S"));
}

TEST(ToolCommand, TakesTheVersionFromTheTool) {
  EXPECT_EQ(parse("opt-19")->Request.llvm(), "19");
  EXPECT_EQ(parse("build/bin/llc")->Request.llvm(), "");
  EXPECT_EQ(parse("build/bin/llc")->Request.tool(), v1::TOOL_LLC);
}

TEST(ToolCommand, RejectsWhatItCannotRun) {
  for (const char *Line : {"gcc a.c", "opt a.ll b.ll", "opt a.ll -o"})
    EXPECT_TRUE(absl::IsInvalidArgument(parse(Line).status())) << Line;
}

TEST(ToolCommand, CopesWithAVeryLongWord) {
  std::string Long(200'000, 'x');
  EXPECT_EQ(parse("opt -passes " + Long + " -flag " + Long + " in.ll")->Module,
            "in.ll");
}
