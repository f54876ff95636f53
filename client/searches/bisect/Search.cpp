#include "client/searches/bisect/Search.h"

#include <bit>

namespace passblame {

absl::StatusOr<Bounds> searchBetween(Bounds Known,
                                     std::vector<unsigned> Candidates,
                                     const SearchStep &Test) {
  // Skips come in stretches, so each skip doubles the offset from the middle.
  size_t Offset = 0;
  while (true) {
    std::erase_if(Candidates, [&](unsigned Each) {
      return Each <= Known.Good || Each >= Known.Bad;
    });
    if (Candidates.empty())
      return Known;
    unsigned Next =
        Candidates[(Candidates.size() / 2 + Offset) % Candidates.size()];
    ASSIGN_OR_RETURN(Outcome Result,
                     Test(Next, std::bit_width(Candidates.size())));
    if (Result == Outcome::Good)
      Known.Good = Next;
    else if (Result == Outcome::Bad)
      Known.Bad = Next;
    Offset = Result == Outcome::Skip ? 2 * Offset + 1 : 0;
    std::erase(Candidates, Next);
  }
}

absl::StatusOr<std::optional<Outcome>> findFlakySide(
    const std::function<absl::StatusOr<Outcome>(Outcome Side)> &Test) {
  // A random test gets through these runs once in 256 times. Their order has no
  // period, so a test that fails every other time never does.
  for (char Letter : std::string_view("GBBGBGGB")) {
    Outcome Side = Letter == 'G' ? Outcome::Good : Outcome::Bad;
    ASSIGN_OR_RETURN(Outcome Result, Test(Side));
    if (Result != Side)
      return Side;
  }
  return std::nullopt;
}

} // namespace passblame
