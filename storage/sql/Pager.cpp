#include "storage/sql/Pager.h"

#include "storage/Database.h"

#include <absl/strings/numbers.h>

namespace passblame {

absl::StatusOr<Pager> Pager::of(const v1::Page &Page, Token Kind) {
  int64_t Start = Kind == BelowNumber ? INT64_MAX : 0;
  if (!Page.token().empty() && !absl::SimpleAtoi(Page.token(), &Start))
    return absl::InvalidArgumentError("'" + Page.token() +
                                      "' is not a page token");
  return Pager(Kind, Start, Page.size() ? Page.size() : DefaultPageSize);
}

bool Pager::step(Query &Rows) {
  // This is well below the 4 MiB that a gRPC client accepts by default.
  constexpr size_t MaxBytes = size_t{1} << 20;
  if (!Rows.executeStep())
    return false;
  if (Kind == FromPosition && Rows.number("variant") != 0)
    return true;
  if (Taken < Size && Bytes <= MaxBytes) {
    ++Taken;
    if (Kind == BelowNumber)
      LastNumber = Rows.number("number");
    return true;
  }
  if (Kind == FromPosition)
    NextToken = Rows.text("position");
  else
    NextToken = std::to_string(Kind == Offset ? Start + Taken : LastNumber);
  return false;
}

} // namespace passblame
