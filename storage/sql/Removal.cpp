#include "storage/sql/Removal.h"

#include "storage/sql/Disk.h"

#include <thread>

namespace passblame {

absl::Status removeInSteps(Database &Db, size_t Count, const RemoveOne &Remove,
                           v1::Garbage &Removed) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  // As the file shrinks, up to as many bytes move through the WAL.
  constexpr int64_t MaxBytes = 1 << 19;
  for (size_t Next = 0; Next < Count;) {
    if (Next > 0)
      std::this_thread::sleep_for(3ms);
    size_t End = Next;
    v1::Garbage Counts;
    RETURN_IF_ERROR(Db.remove([&](Session &Sql) {
      // A second try means that room is short, so it deletes only one thing.
      bool IsRetry = End != Next;
      Clock::time_point Deadline = Clock::now() + (IsRetry ? 0ms : 20ms);
      End = Next;
      Counts = Removed;
      int64_t Before = usedBytes(Sql), Freed = 0;
      do {
        Remove(Sql, End++, Counts);
        Freed = std::max<int64_t>(Before - usedBytes(Sql), 0);
      } while (End < Count && Freed < MaxBytes && Clock::now() < Deadline);
      Counts.set_bytes(Counts.bytes() + Freed);
      return absl::OkStatus();
    }));
    Next = End;
    Removed = Counts;
  }
  return absl::OkStatus();
}

} // namespace passblame
