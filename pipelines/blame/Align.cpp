// The algorithm is that of Wu, Manber, Myers and Miller, "An O(NP) sequence
// comparison algorithm". It is fast even if one sequence is much the longer.

#include "pipelines/blame/Align.h"

#include <algorithm>
#include <span>

namespace passblame {

using Sequence = std::span<const uint64_t>;

namespace {

/// How much of each sequence a path has covered, after one edit and the equal
/// elements that follow it.
struct Point {
  int64_t InShort, InLong;
  /// The index of the point before that edit, or -1.
  int64_t Previous;
};

class PathSearch {
public:
  PathSearch(Sequence Short, Sequence Long)
      : Short(Short), Long(Long), Furthest(Short.size() + Long.size() + 3, -1) {
  }

  /// Returns a path with the fewest edits. If that takes too much memory, it
  /// returns the start of a path that may have more.
  std::vector<Point> run() {
    constexpr size_t MaxPoints = 2'000'000;
    // A diagonal is InLong - InShort, and the path has to end on this one.
    const int64_t Goal = std::ssize(Long) - std::ssize(Short);
    for (int64_t Extra = 0; reach(Goal) < std::ssize(Long); ++Extra) {
      if (Points.size() > MaxPoints)
        break;
      for (int64_t Diagonal = -Extra; Diagonal < Goal; ++Diagonal)
        extend(Diagonal);
      for (int64_t Diagonal = Goal + Extra; Diagonal >= Goal; --Diagonal)
        extend(Diagonal);
    }
    std::vector<Point> Path;
    for (int64_t At = furthest(Goal); At >= 0; At = Points[At].Previous)
      Path.push_back(Points[At]);
    std::ranges::reverse(Path);
    return Path;
  }

private:
  int64_t &furthest(int64_t Diagonal) {
    return Furthest[Diagonal + std::ssize(Short) + 1];
  }
  int64_t reach(int64_t Diagonal) {
    int64_t Index = furthest(Diagonal);
    return Index < 0 ? -1 : Points[Index].InLong;
  }

  /// Steps onto \p Diagonal from the better of its neighbours.
  void extend(int64_t Diagonal) {
    int64_t SkippingLong = reach(Diagonal - 1) + 1;
    int64_t SkippingShort = reach(Diagonal + 1);
    int64_t From = SkippingLong > SkippingShort ? Diagonal - 1 : Diagonal + 1;
    int64_t InLong = std::max(SkippingLong, SkippingShort);
    int64_t InShort = InLong - Diagonal;
    while (InShort < std::ssize(Short) && InLong < std::ssize(Long) &&
           Short[InShort] == Long[InLong]) {
      ++InShort;
      ++InLong;
    }
    Points.push_back({InShort, InLong, furthest(From)});
    furthest(Diagonal) = std::ssize(Points) - 1;
  }

  const Sequence Short, Long;
  std::vector<Point> Points;
  /// For each diagonal, the index of its furthest point, or -1.
  std::vector<int64_t> Furthest;
};

} // namespace

std::vector<Side> align(const std::vector<uint64_t> &Left,
                        const std::vector<uint64_t> &Right) {
  bool IsLeftShort = Left.size() < Right.size();
  Sequence Short = IsLeftShort ? Left : Right;
  Sequence Long = IsLeftShort ? Right : Left;
  std::vector<Side> Steps;
  // Each path ends on the last diagonal, so Short stays the shorter.
  while (!Long.empty()) {
    Point Last{};
    for (const Point &Next : PathSearch(Short, Long).run()) {
      int64_t OfShort = Next.InShort - Last.InShort;
      int64_t OfLong = Next.InLong - Last.InLong;
      if (OfShort != OfLong)
        Steps.push_back((OfShort > OfLong) == IsLeftShort ? Side::Left
                                                          : Side::Right);
      Steps.insert(Steps.end(), std::min(OfShort, OfLong), Side::Both);
      Last = Next;
    }
    Short = Short.subspan(Last.InShort);
    Long = Long.subspan(Last.InLong);
  }
  return Steps;
}

} // namespace passblame
