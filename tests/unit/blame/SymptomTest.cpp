#include "pipelines/blame/Symptom.h"

#include <csignal>
#include <gtest/gtest.h>

using namespace passblame;

static v1::Finding finding(v1::FindingKind Kind, const char *Pass,
                           const std::string &Message,
                           std::initializer_list<const char *> Stack = {}) {
  v1::Finding Made;
  Made.set_kind(Kind);
  Made.set_pass(Pass);
  Made.set_message(Message);
  for (const char *Frame : Stack)
    Made.add_stack(Frame);
  return Made;
}

static std::string crash(const char *Message,
                         std::initializer_list<const char *> Stack = {}) {
  return Symptom(finding(v1::FINDING_KIND_CRASH, "p", Message, Stack)).Summary;
}

TEST(Symptom, HasNoNamesNumbersOrPlaces) {
  EXPECT_EQ(crash("Cannot select: t5: v4i32 = X86ISD::FOO t1, t2\nt1: ..."),
            "Cannot select: X86ISD::FOO");
  EXPECT_EQ(crash("unable to legalize instruction: %3:_(s128) = G_MUL %1:_, "
                  "%2:_ (in function: f)"),
            "unable to legalize instruction: G_MUL");
  EXPECT_EQ(crash("no room for 'x.addr' or %a.1 at 0x7f00, 24 bytes"),
            "no room for _ or _ at N, N bytes");
  EXPECT_EQ(crash("opt: /src/A.cpp:12: void f(): Assertion `N < 2' failed.\n"
                  "Aborted (SIGABRT)"),
            "Assertion `N < 2' failed.");
  EXPECT_EQ(crash("Segmentation fault (SIGSEGV)",
                  {"libLLVM.so.22.1+0x1234", "bool llvm::fold<int>(int)",
                   "llvm::A::run(llvm::Function&)", "llvm::B::run()"}),
            "SIGSEGV in llvm::fold, from llvm::A::run");
  EXPECT_EQ(crash("Segmentation fault (SIGSEGV)",
                  {"a::leaf()", "a::f()", "a::g()", "a::f()", "a::g()",
                   "a::f()", "a::g()", "a::f()"}),
            "SIGSEGV in a recursion");
}

TEST(Symptom, TellsBugsApartButNotSpellings) {
  auto Id = [](v1::FindingKind Kind, const char *Pass, const char *Message) {
    return groupId(Symptom(finding(Kind, Pass, Message)));
  };
  std::string Base = Id(v1::FINDING_KIND_VERIFIER, "machine-cse", "A!\n  %x");
  EXPECT_EQ(Id(v1::FINDING_KIND_VERIFIER, "MachineCSE", "A!\n  %y"), Base);
  EXPECT_NE(Id(v1::FINDING_KIND_VERIFIER, "machine-cse", "B!\n  %x"), Base);
  EXPECT_NE(Id(v1::FINDING_KIND_VERIFIER, "gvn", "A!\n  %x"), Base);
  EXPECT_NE(Id(v1::FINDING_KIND_CRASH, "machine-cse", "A!\n  %x"), Base);
  EXPECT_EQ(Id(v1::FINDING_KIND_HANG, "gvn", "5 s"),
            Id(v1::FINDING_KIND_OUT_OF_MEMORY, "gvn", "64 MiB"));
}

TEST(Symptom, IsWhatListsOfKnownGroupsHold) {
  // printf 'verifier\ngvn\nA!' | sha256sum
  EXPECT_EQ(groupId(Symptom(finding(v1::FINDING_KIND_VERIFIER, "gvn", "A!"))),
            "3f532af356d6");
}

TEST(Symptom, ShowsInTheLiteralStartOfTheMessage) {
  auto Evidence = [](const std::string &Message) {
    return Symptom(finding(v1::FINDING_KIND_CRASH, "p", Message)).Evidence;
  };
  EXPECT_EQ(Evidence("no room at all for 'x' or %y\nmore").Text,
            "no room at all for");
  EXPECT_EQ(Evidence("bad 'x' in a call of @f").Text, "bad 'x' in a call of");
  EXPECT_EQ(Evidence(describeSignal(SIGSEGV)).Signal, "SEGV");
  EXPECT_EQ(Evidence("bye\n" + describeExitStatus(3)).ExitStatus, "3");
}

TEST(Symptom, AllowsWhatDiffersBetweenTheTwoPlaces) {
  v1::Finding Base =
      finding(v1::FINDING_KIND_CRASH, "gvn", "Segmentation fault (SIGSEGV)",
              {"leaf", "a::f()"});
  Base.set_pass_label("GVNPass");
  Base.set_function("f");
  auto SameAcross = [&](const std::function<void(v1::Finding &)> &Edit) {
    v1::Finding Other = Base;
    Edit(Other);
    std::string Answers;
    for (auto [Difference, Name] : {std::pair{Across::Runs, "runs "},
                                    {Across::Versions, "versions "},
                                    {Across::Reduction, "reduction "}})
      if (isSameBug(Symptom(Base), Symptom(Other), Difference))
        Answers += Name;
    return Answers;
  };
  EXPECT_EQ(SameAcross([](auto &F) { F.set_function("g"); }), "reduction ");
  EXPECT_EQ(SameAcross([](auto &F) { F.set_pass_label("GVN"); }), "versions ");
  EXPECT_EQ(SameAcross([](auto &F) { F.set_message("Aborted (SIGABRT)"); }),
            "runs ");
  EXPECT_EQ(SameAcross([](auto &F) { F.set_stack(0, "other"); }),
            "runs versions ");
  EXPECT_EQ(SameAcross([](auto &F) { F.set_kind(v1::FINDING_KIND_HANG); }), "");
}
