add_library(passblame-storage STATIC
  Backup.cpp Baselines.cpp Database.cpp Disk.cpp Files.cpp Garbage.cpp Groups.cpp
  InputHistory.cpp Jobs.cpp Lock.cpp Queries.cpp Removal.cpp Reproducers.cpp
  Retention.cpp Rows.cpp Schema.cpp Selection.cpp Sightings.cpp
  StoredSettings.cpp SweepQueries.cpp SweepRows.cpp Sweeps.cpp Tallies.cpp)
target_precompile_headers(passblame-storage PRIVATE
  <SQLiteCpp/SQLiteCpp.h> <absl/status/statusor.h> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)
target_link_libraries(passblame-storage
  PUBLIC passblame-blame passblame-support
  PRIVATE "${SQLITECPP_LIBRARY}" SQLite::SQLite3 PkgConfig::zstd)
