add_library(passblame-storage STATIC
  Database.cpp Files.cpp Jobs.cpp Queries.cpp Reproducers.cpp Schema.cpp)
target_link_libraries(passblame-storage
  PUBLIC passblame-proto absl::statusor absl::strings fmt::fmt OpenSSL::Crypto
  PRIVATE "${SQLITECPP_LIBRARY}" SQLite::SQLite3 PkgConfig::zstd)
forbid_includes(passblame-storage "llvm/|grpc|pipelines/|server/|client/")
