#include "client/inputs/ToolCommand.h"

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

using namespace passblame;
using testing::ElementsAre;

static absl::StatusOr<PastedCommand> parse(const std::string &Line) {
  std::vector<std::string> Words = absl::StrSplit(Line, ' ');
  return parseCommand(Words);
}

TEST(PastedCommand, FindsTheInputAmongValues) {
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
    EXPECT_EQ(parse(Line)->Input, "in.ll") << Line;
}

TEST(PastedCommand, ReadsStandardInputWithoutOne) {
  for (const char *Line : {"opt -p sroa", "opt -inline-threshold 5 -o out.bc",
                           "llc -verify-machineinstrs -"})
    EXPECT_EQ(parse(Line)->Input, "-") << Line;
}

TEST(PastedCommand, TakesOnlyFilesOut) {
  auto Command =
      parse("opt -load a.so --load-pass-plugin=b.so -opt-bisect-limit 3 "
            "-o=out -S in");
  EXPECT_THAT(Command->Plugins, ElementsAre("a.so", "b.so"));
  EXPECT_THAT(Command->Arguments, ElementsAre("-opt-bisect-limit", "3", "-S"));
}

TEST(PastedCommand, TakesTheVersionFromTheTool) {
  EXPECT_EQ(parse("opt-19")->Llvm, "19");
  EXPECT_EQ(parse("build/bin/llc")->Llvm, "");
  EXPECT_EQ(parse("build/bin/llc")->Tool, v1::TOOL_LLC);
}

TEST(PastedCommand, RejectsWhatItCannotRun) {
  for (const char *Line : {"gcc a.c", "opt a.ll b.ll", "opt a.ll -o"})
    EXPECT_TRUE(absl::IsInvalidArgument(parse(Line).status())) << Line;
}

TEST(PastedCommand, CopesWithAVeryLongWord) {
  std::string Long(200'000, 'x');
  EXPECT_EQ(parse("opt -passes " + Long + " -flag " + Long + " in.ll")->Input,
            "in.ll");
}
