#include "client/render/Comparison.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

namespace passblame {
namespace {

using testing::ElementsAre;

/// Of two reports in protobuf's text format, from LLVM 19 and 22.
std::vector<std::string> summaries(const std::string &Old,
                                   const std::string &New) {
  std::vector<v1::Report> Reports;
  for (const std::string &Text : {"llvm: '19' " + Old, "llvm: '22' " + New})
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        Text, &Reports.emplace_back()));
  v1::Comparison Compared = compare(Reports);
  std::vector<std::string> Summaries;
  for (const v1::Comparison::Row &Row : Compared.rows())
    Summaries.push_back(Row.summary());
  return Summaries;
}

std::string variance(const std::string &Function) {
  return "findings { kind: FINDING_KIND_DEBUG_VARIANCE pass_label: 'P' "
         "function: '" +
         Function + "' } ";
}

std::string loss(const std::string &Function, const std::string &Message) {
  return "findings { kind: FINDING_KIND_DEBUG_LOSS pass_label: 'P' losses: 1 "
         "function: '" +
         Function + "' message: '" + Message + "' } ";
}

TEST(Comparison, CallsNothingFixedThatWasNotChecked) {
  EXPECT_THAT(summaries(variance("f") + variance("g"), variance("g")),
              ElementsAre("in both", "fixed in 22"));
  EXPECT_THAT(summaries(variance("f") + variance("g"),
                        variance("g") + "incomplete: true"),
              ElementsAre("in both", "seen in 19"));
}

TEST(Comparison, TellsTwoFailuresOfOnePassApart) {
  auto Break = [](const std::string &Message) {
    return "findings { kind: FINDING_KIND_VERIFIER pass_label: 'P' "
           "function: 'f' message: '" +
           Message + "' } ";
  };
  EXPECT_THAT(summaries(Break("bad use of %a"), Break("bad use of %b")),
              ElementsAre("in both"));
  EXPECT_THAT(summaries(Break("bad use of %a"), Break("block has no end")),
              ElementsAre("seen in 22", "seen in 19"));
}

TEST(Comparison, TellsLossesApartByWhatIsLost) {
  EXPECT_THAT(summaries(loss("f", "location\\nadd") + loss("f", "variable") +
                            variance("f"),
                        loss("g", "location\\nmul")),
              ElementsAre("in both", "fixed in 22", "fixed in 22"));
}

} // namespace
} // namespace passblame
