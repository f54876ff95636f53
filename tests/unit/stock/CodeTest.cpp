#include "pipelines/stock/text/Code.h"

#include <gtest/gtest.h>

namespace passblame {
namespace {

uint64_t hashOfIR(const std::string &Body, const std::string &Rest = "") {
  return readIR("; ModuleID = 'm'\ndefine i8 @f(ptr %p) {\n" + Body + "\n}\n" +
                Rest)
      .at("f")
      .Hash;
}

TEST(IR, IgnoresDebugInfoAndTheNumbersThatItMoves) {
  EXPECT_EQ(hashOfIR("  %a = load i8, ptr %p, !range !0\n  br label %x",
                     "!0 = !{i8 0, i8 2}\n"),
            hashOfIR("  %b = load i8, ptr %p, !dbg !1, !range !7\n"
                     "    #dbg_value(i8 %b, !2, !DIExpression(), !1)\n"
                     "  br label %y, !llvm.loop !8",
                     "!1 = !DILocation(line: 1)\n!7 = !{i8 0, i8 2}\n!8 = "
                     "distinct !{!8, !1}\n"));
}

TEST(IR, IgnoresWhetherTheFirstBlockHasAName) {
  EXPECT_EQ(hashOfIR("  br label %1\n1:\n  %2 = phi i8 [ 0, %0 ]"),
            hashOfIR("first:\n  br label %b\nb:\n  %c = phi i8 [ 0, %first ]"));
}

TEST(IR, SeesTheContentOfMetadataAndAttributes) {
  std::string Call = "  %a = call i8 @g() #0, !range !0";
  uint64_t Usual =
      hashOfIR(Call, "attributes #0 = { cold }\n!0 = !{i8 0, i8 2}\n");
  EXPECT_NE(Usual,
            hashOfIR(Call, "attributes #0 = { hot }\n!0 = !{i8 0, i8 2}\n"));
  EXPECT_NE(Usual,
            hashOfIR(Call, "attributes #0 = { cold }\n!0 = !{i8 0, i8 3}\n"));
}

TEST(IR, SeesWhichValueIsUsedAndWhatAStringHolds) {
  std::string Loads = "  %a = load i8, ptr %p\n  %b = load i8, ptr %p\n";
  EXPECT_NE(hashOfIR(Loads + "  ret i8 %a"), hashOfIR(Loads + "  ret i8 %b"));
  EXPECT_NE(hashOfIR(R"(  call void asm "a; b", ""())"),
            hashOfIR(R"(  call void asm "a; c", ""())"));
}

uint64_t hashOfMachineCode(const std::string &Body) {
  return readMachineCode("# Machine code for function f: IsSSA\n" + Body +
                         "\n# End machine code for function f.\n")
      .at("f")
      .Hash;
}

TEST(MachineCode, IgnoresWhatIsNotTheCode) {
  uint64_t Plain = hashOfMachineCode(
      "bb.0.entry:\n  %1:gr32 = COPY $esi\n  RET 0, killed %1");
  EXPECT_EQ(Plain, hashOfMachineCode("0B\tbb.0.start:\n16B\t  %4:gr32 = COPY "
                                     "$esi, debug-location !9; a.c:1\n"
                                     "\t  DBG_VALUE %4\n32B\t  RET 0, %4"));
  EXPECT_NE(Plain,
            hashOfMachineCode(
                "bb.0.entry:\n  %1:gr32 = COPY $edi\n  RET 0, killed %1"));
}

} // namespace
} // namespace passblame
