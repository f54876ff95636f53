add_library(passblame-server STATIC
  Access.cpp Dispatch.cpp Entries.cpp Gate.cpp Metrics.cpp Requests.cpp
  Scheduler.cpp Server.cpp Service.cpp Slots.cpp SweepRun.cpp SweepVerdict.cpp
  Transfers.cpp Workers.cpp)
target_link_libraries(passblame-server
  PUBLIC passblame-grpc absl::statusor spdlog::spdlog Threads::Threads sanitizers
  PRIVATE passblame-storage PkgConfig::prometheus)
target_precompile_headers(passblame-server PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>
  <grpcpp/grpcpp.h>)
forbid_includes(passblame-server "llvm/|SQLiteCpp/|sqlite|storage/(Sql|Rows|Selection|SweepRows)|pipelines/|client/")

add_executable(passblamed daemon/Http.cpp daemon/Main.cpp daemon/Options.cpp)
target_link_libraries(passblamed PRIVATE
  passblame-server CLI11::CLI11 PkgConfig::httplib "${GRPC_REFLECTION_LIBRARY}")
install(TARGETS passblamed)
