#include "pipelines/blame/Assembly.h"

#include <gtest/gtest.h>

namespace passblame {
namespace {

std::string canonical(std::string_view Text) {
  return canonicalize(Text, {}, {"#", {".L"}, {".byte"}}).at("");
}

TEST(Assembly, LeavesOutComments) {
  EXPECT_EQ(canonical("f:   # @f\n# %bb.0:\n\tret\t# a \"quote\n  # more\n"),
            "f:\n  ret\n");
}

TEST(Assembly, KeepsWhatOnlyLooksLikeAComment) {
  for (std::string Line :
       {R"(.ascii "a # b")", R"(.ascii "a \" # b\\")", "add r0, #4"})
    EXPECT_EQ(canonical(Line + " # comment"), "  " + Line + "\n");
}

TEST(Assembly, KeepsAnAliasThatFollowsADebugSection) {
  std::string Alias = ".set .Lalias2, table\n.addrsig_sym .Lalias2\n";
  EXPECT_EQ(canonical(".section .debug_str\n.Ltmp1:\n.byte 1\n" + Alias),
            canonical(Alias));
}

} // namespace
} // namespace passblame
