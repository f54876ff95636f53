#include "client/sweep/Conclude.h"

#include "client/base/Files.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace passblame {

absl::StatusOr<v1::SweepQuery> queryFor(const GateOptions &Gate) {
  v1::SweepQuery Query;
  Query.set_baseline(escapeIfBinary(Gate.Baseline));
  Query.set_accept_unchecked(Gate.AcceptsUnchecked);
  // Without either, the service has judged the sweep as it ended.
  Query.set_record(Gate.AcceptsUnchecked || !Gate.Known.empty());
  if (Gate.Known.empty())
    return Query;
  Query.set_only_new(true);
  ASSIGN_OR_RETURN(std::vector<std::string> Lines, readList(Gate.Known));
  for (const std::string &Line : Lines) {
    constexpr size_t Digits = 12;
    std::string Id =
        absl::AsciiStrToLower(Line.substr(0, Line.find_first_of(" \t#,;:")));
    if (Id.size() != Digits ||
        Id.find_first_not_of("0123456789abcdef") != std::string::npos)
      return absl::InvalidArgumentError(fmt::format(
          "{}: '{}' does not start with the {} digits of a group's ID",
          Gate.Known, Line, Digits));
    Query.add_known(Id);
  }
  return Query;
}

static v1::Report resultOf(v1::Entry Entry) {
  v1::Report Result = std::move(*Entry.mutable_job()->mutable_report());
  Result.set_path(Entry.path());
  Result.set_command(Entry.command());
  Result.set_verdict(Entry.verdict());
  if (Result.error().empty())
    Result.set_error(Entry.reason());
  return Result;
}

Exit conclude(Console &User, const v1::SweepReport &Report) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  v1::ListEntriesRequest Wanted;
  Wanted.set_sweep(Report.sweep().id());
  if (Report.has_shard())
    Wanted.set_shard(Report.shard());
  return User.conclude(Report, [&](const TakeResult &Take) {
    do {
      ASSIGN_OR_RETURN(v1::EntryList Page, To->listEntries(Wanted));
      for (v1::Entry &Entry : *Page.mutable_entries())
        Take(resultOf(std::move(Entry)));
      Wanted.mutable_page()->set_token(Page.next_page_token());
    } while (!Wanted.page().token().empty());
    return absl::OkStatus();
  });
}

Exit reportSweep(Console &User, const std::string &Sweep,
                 const GateOptions &Gate) {
  ASSIGN_OR_RETURN(v1::SweepQuery Query, queryFor(Gate));
  Query.set_sweep(Sweep);
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(v1::SweepReport Report, To->getSweep(Query));
  return conclude(User, Report);
}

} // namespace passblame
