add_library(passblame-client STATIC
  Channel.cpp
  Check.cpp
  Comparison.cpp
  Connection.cpp
  Console.cpp
  Files.cpp
  Lookup.cpp
  Output.cpp
  RequestOptions.cpp
  Upkeep.cpp
  Web.cpp
  WorkerChoice.cpp
  bisect/Bisect.cpp
  bisect/Codegen.cpp
  bisect/Search.cpp
  bisect/Trials.cpp
  clang/Capture.cpp
  clang/Driver.cpp
  clang/Link.cpp
  clang/Pipelines.cpp
  clang/Translate.cpp
  command/Launch.cpp
  command/PastedCommand.cpp
  command/ResponseFiles.cpp
  render/CiFormats.cpp
  render/Html.cpp
  render/Junit.cpp
  render/Lists.cpp
  render/Markdown.cpp
  render/Report.cpp
  render/Sarif.cpp
  render/Style.cpp
  render/Sweep.cpp
  repro/BugReport.cpp
  repro/Isolate.cpp
  repro/NarrowLlc.cpp
  repro/NarrowOpt.cpp
  repro/PassList.cpp
  repro/Reduce.cpp
  repro/Repro.cpp
  repro/Script.cpp
  repro/Workshop.cpp
  sweep/CompileCommands.cpp
  sweep/Conclude.cpp
  sweep/Corpus.cpp
  sweep/Import.cpp
  sweep/LitCommands.cpp
  sweep/LitScript.cpp
  sweep/OldFlags.cpp
  sweep/Planner.cpp
  sweep/Progress.cpp
  sweep/Slurm.cpp
  sweep/Sweep.cpp)
target_link_libraries(passblame-client
  PUBLIC passblame-blame passblame-server
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::re2)
target_precompile_headers(passblame-client PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)

add_executable(passblame
  options/LookupCommands.cpp
  options/Main.cpp
  options/RequestCommands.cpp
  options/SweepCommands.cpp
  options/UpkeepCommands.cpp)
target_link_libraries(passblame PRIVATE passblame-client CLI11::CLI11)
target_precompile_headers(passblame PRIVATE <CLI/CLI.hpp>)

# It starts once for each candidate of a reduction, so it links next to nothing.
add_executable(passblame-reduce-test repro/ReduceTest.cpp)
add_dependencies(passblame passblame-reduce-test)

install(TARGETS passblame passblame-reduce-test)
