#include "client/searches/bisect/Search.h"

namespace passblame {

absl::StatusOr<Bounds>
search(Bounds Known, std::vector<unsigned> Candidates,
       const std::function<absl::StatusOr<Outcome>(unsigned)> &Test) {
  // Skips come in stretches, so each in a row doubles the distance from the
  // middle.
  size_t Offset = 0;
  while (true) {
    std::erase_if(Candidates, [&](unsigned Limit) {
      return Limit <= Known.Good || Limit >= Known.Bad;
    });
    if (Candidates.empty())
      return Known;
    auto Next = Candidates.begin() +
                static_cast<ptrdiff_t>((Candidates.size() / 2 + Offset) %
                                       Candidates.size());
    ASSIGN_OR_RETURN(Outcome Result, Test(*Next));
    if (Result != Outcome::Skip)
      (Result == Outcome::Good ? Known.Good : Known.Bad) = *Next;
    Offset = Result == Outcome::Skip ? 2 * Offset + 1 : 0;
    Candidates.erase(Next);
  }
}

} // namespace passblame
