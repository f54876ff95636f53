#ifndef PASSBLAME_PIPELINES_BLAME_ALIGN_H
#define PASSBLAME_PIPELINES_BLAME_ALIGN_H

#include <cstdint>
#include <vector>

namespace passblame {

/// Which of two sequences has the next element.
enum class Side { Both, Left, Right };

/// Walks both sequences along their longest common subsequence.
std::vector<Side> align(const std::vector<uint64_t> &Left,
                        const std::vector<uint64_t> &Right);

} // namespace passblame

#endif
