// Wraps SQLiteCpp's connections and statements for the rest of storage/.

#ifndef PASSBLAME_STORAGE_SQL_SQL_H
#define PASSBLAME_STORAGE_SQL_SQL_H

#include <SQLiteCpp/SQLiteCpp.h>
#include <absl/strings/str_split.h>
#include <algorithm>
#include <chrono>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/time_util.h>
#include <optional>
#include <random>
#include <unordered_map>
#include <utility>

namespace passblame {

inline google::protobuf::Timestamp timestamp(int64_t Microseconds) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(
      Microseconds);
}

inline int64_t microseconds(const google::protobuf::Timestamp &Time) {
  return google::protobuf::util::TimeUtil::TimestampToMicroseconds(Time);
}

/// Binds as a BLOB.
struct Bytes {
  std::string_view Content;
};

/// A connection that keeps its statements: compiling one takes longer than
/// running it.
class Session : public SQLite::Database {
public:
  using Database::Database;

  SQLite::Statement take(const std::string &Text) {
    auto Kept = Idle.extract(Text);
    return Kept ? std::move(Kept.mapped()) : SQLite::Statement(*this, Text);
  }
  void giveBack(std::string Text, SQLite::Statement Used) {
    // Filters can be combined in many ways.
    constexpr size_t MaxKept = 200;
    if (Idle.size() == MaxKept)
      Idle.clear();
    Used.tryReset();
    Used.clearBindings();
    Idle.try_emplace(std::move(Text), std::move(Used));
  }

private:
  std::unordered_map<std::string, SQLite::Statement> Idle;
};

/// A statement with its parameters bound.
class Query : public SQLite::Statement {
public:
  template <typename... Values>
  Query(Session &Db, const std::string &Text, const Values &...Each)
      : Statement(Db.take(Text)), Db(Db), Text(Text) {
    [[maybe_unused]] int Index = 0;
    (set(++Index, Each), ...);
  }
  Query(Query &&Other) noexcept
      : Statement(static_cast<Statement &&>(Other)), Db(Other.Db),
        Text(std::exchange(Other.Text, "")) {}
  ~Query() {
    if (!Text.empty())
      Db.giveBack(std::move(Text), std::move(*this));
  }

  std::string text(const char *Column) { return getColumn(Column).getString(); }
  int64_t number(const char *Column) { return getColumn(Column).getInt64(); }
  google::protobuf::Timestamp time(const char *Column) {
    return timestamp(number(Column));
  }
  /// Returns the parts of a group_concat, sorted.
  std::vector<std::string> list(const char *Column, char Separator = ',') {
    std::vector<std::string> Parts =
        absl::StrSplit(text(Column), Separator, absl::SkipEmpty());
    std::ranges::sort(Parts);
    return Parts;
  }
  void parse(const char *Column, google::protobuf::MessageLite &Message) {
    if (!Message.ParseFromString(text(Column)))
      throw std::runtime_error(std::string("a stored ") + Column +
                               " is damaged");
  }

private:
  template <typename T> void set(int Index, const T &Value) {
    if constexpr (std::is_base_of_v<google::protobuf::MessageLite, T>)
      set(Index, Bytes{Value.SerializeAsString()});
    else if constexpr (std::is_integral_v<T>)
      bind(Index, static_cast<int64_t>(Value));
    else
      bind(Index, Value);
  }
  template <typename T> void set(int Index, const std::optional<T> &Value) {
    if (Value)
      set(Index, *Value);
  }
  /// Binds a JSON array, for json_each.
  void set(int Index, const std::vector<int64_t> &Numbers) {
    bind(Index, fmt::format("[{}]", fmt::join(Numbers, ",")));
  }
  void set(int Index, const Bytes &Value) {
    bind(Index, Value.Content.data(), static_cast<int>(Value.Content.size()));
  }

  Session &Db;
  /// The text is empty once this query has been moved from.
  std::string Text;
};

/// Runs a statement, and returns the number of rows that it has changed.
int execute(Session &Db, const std::string &Text, const auto &...Values) {
  return Query(Db, Text, Values...).exec();
}

/// Runs a query that always has a row, and moves to that row.
Query queryRow(Session &Db, const std::string &Text, const auto &...Values) {
  Query Row(Db, Text, Values...);
  Row.executeStep();
  return Row;
}

inline int64_t nowInMicroseconds() {
  using namespace std::chrono;
  return duration_cast<std::chrono::microseconds>(
             system_clock::now().time_since_epoch())
      .count();
}

inline std::string randomId() {
  static thread_local std::random_device Random;
  return fmt::format("{:08x}{:08x}", Random(), Random());
}

} // namespace passblame

#endif
