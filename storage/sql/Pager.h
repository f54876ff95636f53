#ifndef PASSBLAME_STORAGE_SQL_PAGER_H
#define PASSBLAME_STORAGE_SQL_PAGER_H

#include "proto/job.pb.h"
#include "storage/sql/Sql.h"
#include "support/Status.h"

namespace passblame {

/// Steps through the rows that belong on one page of a list. A page ends at its
/// requested size, or earlier if its items are large.
class Pager {
public:
  /// What the number in a page token means.
  enum Token {
    /// Rows come by falling column `number`, and start below the token.
    BelowNumber,
    /// The token counts the rows on earlier pages.
    Offset,
    /// Rows are the entries of a sweep, from this `position` on. The page's
    /// size counts inputs, and the entries of one input stay together.
    FromPosition,
  };
  static absl::StatusOr<Pager> of(const v1::Page &Page, Token Kind);

  /// Returns the number in the page's token, for the query.
  int64_t start() const { return Start; }
  /// Unless the kind is FromPosition, the query needs no more rows than this.
  int64_t rowLimit() const { return Size + 1; }

  /// Moves \p Rows to the next row, and returns whether that is on the page.
  /// The caller then adds one item to \p Items.
  template <typename Item>
  bool next(Query &Rows,
            const google::protobuf::RepeatedPtrField<Item> &Items) {
    if (!Items.empty())
      Bytes += Items.rbegin()->ByteSizeLong();
    return step(Rows);
  }
  /// The token is empty after the last page.
  const std::string &nextToken() const { return NextToken; }

private:
  Pager(Token Kind, int64_t Start, int64_t Size)
      : Kind(Kind), Start(Start), Size(Size) {}
  bool step(Query &Rows);

  Token Kind;
  int64_t Start, Size, Taken = 0, LastNumber = 0;
  size_t Bytes = 0;
  std::string NextToken;
};

} // namespace passblame

#endif
