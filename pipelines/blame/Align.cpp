#include "pipelines/blame/Align.h"

#include <dtl/dtl.hpp>

namespace passblame {

std::vector<Side> align(const std::vector<uint64_t> &Left,
                        const std::vector<uint64_t> &Right) {
  dtl::Diff<uint64_t> Difference(Left, Right);
  Difference.compose();
  std::vector<Side> Steps;
  for (const auto &[Element, Edit] : Difference.getSes().getSequence())
    Steps.push_back(Edit.type == dtl::SES_COMMON   ? Side::Both
                    : Edit.type == dtl::SES_DELETE ? Side::Left
                                                   : Side::Right);
  return Steps;
}

} // namespace passblame
