add_library(passblame-server STATIC
  Dispatch.cpp Entries.cpp Requests.cpp Scheduler.cpp Server.cpp Service.cpp
  Slots.cpp SweepRun.cpp SweepVerdict.cpp Workers.cpp)
target_link_libraries(passblame-server
  PUBLIC passblame-grpc absl::statusor spdlog::spdlog Threads::Threads
  PRIVATE passblame-storage)
target_precompile_headers(passblame-server PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>
  <grpcpp/grpcpp.h>)
forbid_includes(passblame-server "llvm/|SQLiteCpp/|sqlite|storage/(Sql|Rows|Selection|SweepRows)|pipelines/|client/")

add_executable(passblamed Main.cpp)
target_link_libraries(passblamed PRIVATE passblame-server CLI11::CLI11)
install(TARGETS passblamed)
