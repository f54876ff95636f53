add_library(passblame-client STATIC
  connection/Channel.cpp
  cli/CheckCommands.cpp
  render/Comparison.cpp
  connection/Connection.cpp
  cli/Console.cpp
  base/Files.cpp
  Lookup.cpp
  base/Output.cpp
  inputs/Input.cpp
  Upkeep.cpp
  Web.cpp
  inputs/command/WorkerChoice.cpp
  searches/Bisect.cpp
  searches/bisect/Codegen.cpp
  searches/bisect/Search.cpp
  searches/bisect/TestRunner.cpp
  inputs/ClangCommand.cpp
  inputs/clang/Driver.cpp
  inputs/LtoLink.cpp
  inputs/clang/Pipelines.cpp
  inputs/clang/Translate.cpp
  inputs/command/Launch.cpp
  inputs/ToolCommand.cpp
  inputs/command/ResponseFiles.cpp
  render/CiFormats.cpp
  render/Html.cpp
  render/Junit.cpp
  render/Lists.cpp
  render/Markdown.cpp
  render/Report.cpp
  render/Sarif.cpp
  render/Style.cpp
  render/Sweep.cpp
  searches/repro/BugReport.cpp
  searches/repro/Isolate.cpp
  searches/repro/NarrowLlc.cpp
  searches/repro/NarrowOpt.cpp
  searches/repro/PassList.cpp
  searches/Reduce.cpp
  searches/Reproduce.cpp
  searches/repro/Script.cpp
  searches/repro/CaseRunner.cpp
  inputs/CompilationDatabase.cpp
  cli/StoredSweepCommands.cpp
  sweep/Corpus.cpp
  sweep/Import.cpp
  inputs/lit/LitCommands.cpp
  inputs/lit/LitScript.cpp
  inputs/lit/LegacyPassFlags.cpp
  sweep/Plan.cpp
  sweep/Progress.cpp
  sweep/Slurm.cpp
  sweep/Shard.cpp)
target_link_libraries(passblame-client
  PUBLIC passblame-blame passblame-server
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::re2)
target_precompile_headers(passblame-client PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)

add_executable(passblame
  cli/LookupCommands.cpp
  cli/Main.cpp
  cli/RequestOptions.cpp
  cli/SweepCommand.cpp
  cli/UpkeepCommands.cpp)
target_link_libraries(passblame PRIVATE passblame-client CLI11::CLI11)
target_precompile_headers(passblame PRIVATE <CLI/CLI.hpp>)

# It starts once for each candidate of a reduction, so it links next to nothing.
add_executable(passblame-reduce-test searches/repro/ReduceTest.cpp)
add_dependencies(passblame passblame-reduce-test)

install(TARGETS passblame passblame-reduce-test)
