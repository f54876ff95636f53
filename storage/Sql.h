// Small helpers for the files of this folder that hold SQL.

#ifndef PASSBLAME_STORAGE_SQL_H
#define PASSBLAME_STORAGE_SQL_H

#include <SQLiteCpp/SQLiteCpp.h>
#include <chrono>
#include <google/protobuf/message_lite.h>
#include <optional>

namespace passblame {

/// Binds as a BLOB.
struct Bytes {
  std::string_view Content;
};

/// A statement with its parameters bound.
class Query : public SQLite::Statement {
public:
  template <typename... Values>
  Query(SQLite::Database &Db, const std::string &Text, const Values &...Each)
      : Statement(Db, Text) {
    [[maybe_unused]] int Index = 0;
    (set(++Index, Each), ...);
  }

  void parse(const char *Column, google::protobuf::MessageLite &Message) {
    if (!Message.ParseFromString(getColumn(Column).getString()))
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
  void set(int Index, const Bytes &Value) {
    bind(Index, Value.Content.data(), static_cast<int>(Value.Content.size()));
  }
};

inline int64_t nowInMicroseconds() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch())
      .count();
}

} // namespace passblame

#endif
