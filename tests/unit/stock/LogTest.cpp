// The lines are as the versions of LLVM that the tests name print them.

#include "pipelines/stock/log/Log.h"
#include "pipelines/stock/log/Ending.h"
#include "support/text/Views.h"

#include <csignal>
#include <gmock/gmock.h>

namespace passblame {
namespace {

using testing::ElementsAre;

void read(Log &Into, std::string_view Text) {
  for (std::string_view Line : split(Text))
    Into.read(Line);
  Into.endProgram();
}

/// Such as "licm f".
std::vector<std::string> executionsOf(std::string_view Text) {
  Log Seen;
  read(Seen, Text);
  std::vector<std::string> All;
  for (unsigned Number = 1; Number <= Seen.count(); ++Number)
    All.push_back(Seen.site(Number).pass() + " " +
                  Seen.site(Number).function());
  return All;
}

TEST(Log, FindsTheFunctionOfALoopInEachVersion) {
  for (const char *Text :
       {"Running pass: LCSSAPass on f\n"
        "Running pass: LICMPass on Loop at depth 1 containing: %body<header>\n",
        "Running pass: LCSSAPass on f (9 instructions)\n"
        "Running pass: LICMPass on body\n",
        "Running pass: LCSSAPass on f (1 instruction)\n"
        "Running pass: LICMPass on loop %body in function f\n",
        " Running pass 1 LCSSAPass on f\n"
        " Running pass 2 LICMPass on loop %body in function f\n"})
    EXPECT_THAT(executionsOf(Text), ElementsAre("lcssa f", "licm f")) << Text;
}

TEST(Log, LearnsTheNameOfANewPassAndGivesARequiredOneNoNumber) {
  Log Seen;
  read(Seen, "BISECT: running pass (1) brand-new on f\n"
             "Running pass: BrandNewPass on f (2 instructions)\n"
             "BISECT: running pass (2) ModuleInlinerWrapperPass on [module]\n"
             "Running pass: ModuleInlinerWrapperPass on [module]\n"
             "Running pass: AlwaysInlinerPass on [module]\n");
  ASSERT_EQ(Seen.count(), 2U);
  EXPECT_EQ(Seen.site(1).pass(), "brand-new");
  EXPECT_EQ(Seen.site(1).opt_bisect_limit(), 1U);
  EXPECT_FALSE(Seen.site(2).has_opt_bisect_limit());
}

std::vector<std::string> namesOf(std::string_view Arguments) {
  Schedule Read = readSchedule(
      Arguments,
      {"  FunctionPass Manager", "    Print Function IR", "    CodeGen Prepare",
       "    A Pass Without A Name", "    Dominator Tree Construction",
       "    MachineFunction Printer", "    Machine code sinking",
       "    Machine Loops"});
  std::vector<std::string> Names;
  Names.reserve(Read.Passes.size());
  for (const v1::ListedPass &Pass : Read.Passes)
    Names.push_back(Pass.pass());
  return Names;
}

TEST(Schedule, Llvm14LendsTheNameOfOneTargetToAll) {
  auto NameOf = [](const std::string &Label) {
    PassNames Names;
    Names.learn(readSchedule(" -amdgpu-isel", {Label}));
    return Names.find(v1::TOOL_LLC, Label).pass();
  };
  EXPECT_EQ(NameOf("X86 DAG->DAG Instruction Selection"), "");
  EXPECT_EQ(NameOf("AMDGPU DAG->DAG Pattern Instruction Selection"),
            "amdgpu-isel");
}

TEST(Schedule, GivesNoPassTheNameOfAnother) {
  // llc has the printers of IR among its arguments, and clang has not.
  EXPECT_THAT(
      namesOf(" -print-function -codegenprepare -domtree "
              "-machineinstr-printer -machine-sink -machine-loops"),
      ElementsAre("codegenprepare", "", "", "machine-sink", "machine-loops"));
  EXPECT_THAT(namesOf(" -codegenprepare -domtree "
                      "-machineinstr-printer -machine-sink -machine-loops"),
              ElementsAre("", "", "", "machine-sink", "machine-loops"));
  EXPECT_THAT(namesOf(" -machineinstr-printer -a -b -c"),
              ElementsAre("", "", "", "", ""));
}

v1::RunResult endingOf(std::string_view Text, const ToolExit &Exit) {
  Log Seen;
  read(Seen, Text);
  return explainEnding(Seen, Exit, {}, "opt");
}

TEST(Ending, AnAssertionIsACrashWithItsWords) {
  v1::RunResult Result =
      endingOf("Running pass: GVNPass on f (2 instructions)\n"
               "opt: GVN.cpp:7: void f(): Assertion `V' failed.\n"
               "PLEASE submit a bug report\n",
               {.Signal = SIGABRT});
  ASSERT_EQ(Result.failures_size(), 1);
  EXPECT_EQ(Result.failures(0).finding().pass(), "gvn");
  EXPECT_EQ(
      Result.failures(0).finding().message(),
      "opt: GVN.cpp:7: void f(): Assertion `V' failed.\nAborted (SIGABRT)");
}

TEST(Ending, APassThatHasReturnedIsNotBlamed) {
  v1::RunResult Result =
      endingOf("Running pass: GVNPass on f (2 instructions)\n"
               "; *** IR Dump After GVNPass on f ***\n",
               {.Signal = SIGSEGV});
  EXPECT_EQ(Result.reason().code(), v1::REASON_COMPILER_DIES_OUTSIDE_PASSES);
}

TEST(Ending, AnErrorOfTheUserIsNoCrash) {
  v1::RunResult Result =
      endingOf("Running pass: GVNPass on f (2 instructions)\n"
               "LLVM ERROR: no such profile\n",
               {.Status = 1});
  EXPECT_EQ(Result.reason().code(), v1::REASON_COMPILER_REFUSES);
}

} // namespace
} // namespace passblame
