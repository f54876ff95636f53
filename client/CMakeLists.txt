add_library(passblame-client STATIC
  Check.cpp
  Comparison.cpp
  Connection.cpp
  Console.cpp
  Files.cpp
  Lookup.cpp
  Process.cpp
  RequestOptions.cpp
  bisect/Bisect.cpp
  bisect/Search.cpp
  command/PastedCommand.cpp
  render/Lists.cpp
  render/Report.cpp
  render/Style.cpp
  repro/BugReport.cpp
  repro/Case.cpp
  repro/NarrowLlc.cpp
  repro/NarrowOpt.cpp
  repro/PassList.cpp
  repro/Reduce.cpp
  repro/Repro.cpp
  repro/Script.cpp
  repro/Signature.cpp
  repro/Workshop.cpp)
target_link_libraries(passblame-client
  PUBLIC passblame-server absl::strings fmt::fmt OpenSSL::Crypto)
target_precompile_headers(passblame-client PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)
forbid_includes(passblame-client "llvm/|SQLiteCpp/|sqlite|storage/|pipelines/")

add_executable(passblame Main.cpp)
target_link_libraries(passblame PRIVATE passblame-client CLI11::CLI11)

# It starts once for each candidate of a reduction, so it links next to nothing.
add_executable(passblame-reduce-test repro/ReduceTest.cpp)
add_dependencies(passblame passblame-reduce-test)

install(TARGETS passblame passblame-reduce-test)
