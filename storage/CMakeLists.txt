add_library(passblame-storage STATIC
  Backup.cpp
  Database.cpp
  Files.cpp
  Groups.cpp
  Jobs.cpp
  Lock.cpp
  Queries.cpp
  Reproducers.cpp
  Retention.cpp
  StoredSettings.cpp
  SweepQueries.cpp
  Sweeps.cpp
  sql/Baselines.cpp
  sql/Disk.cpp
  sql/FunctionNames.cpp
  sql/Garbage.cpp
  sql/InputHistory.cpp
  sql/Pager.cpp
  sql/Removal.cpp
  sql/Rows.cpp
  sql/Schema.cpp
  sql/Selection.cpp
  sql/Sightings.cpp
  sql/SweepRows.cpp
  sql/Tallies.cpp)
target_precompile_headers(passblame-storage PRIVATE
  <SQLiteCpp/SQLiteCpp.h> <absl/status/statusor.h> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field.h> <google/protobuf/message.h>)
target_link_libraries(passblame-storage
  PUBLIC passblame-blame passblame-support
  PRIVATE "${SQLITECPP_LIBRARY}" PkgConfig::sqlite PkgConfig::zstd)
