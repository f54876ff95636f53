add_library(passblame-client STATIC
  Check.cpp
  Comparison.cpp
  Connection.cpp
  Files.cpp
  Lookup.cpp
  RequestOptions.cpp
  Session.cpp
  command/PastedCommand.cpp
  render/Lists.cpp
  render/Report.cpp
  render/Style.cpp)
target_link_libraries(passblame-client
  PUBLIC passblame-server absl::strings fmt::fmt OpenSSL::Crypto)
target_precompile_headers(passblame-client PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)
forbid_includes(passblame-client "llvm/|SQLiteCpp/|sqlite|storage/|pipelines/")

add_executable(passblame Main.cpp)
target_link_libraries(passblame PRIVATE passblame-client CLI11::CLI11)
install(TARGETS passblame)
