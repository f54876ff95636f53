# A kind of input needs no line here.
file(GLOB inputs CONFIGURE_DEPENDS inputs/*.cpp)

add_library(passblame-client STATIC
  base/Files.cpp
  base/Output.cpp
  base/Terminal.cpp
  build/BuildBisection.cpp
  build/BuildSweep.cpp
  build/BuildTree.cpp
  cli/Console.cpp
  connection/Channel.cpp
  connection/Connection.cpp
  connection/OwnCompilers.cpp
  ${inputs}
  inputs/clang/Driver.cpp
  inputs/clang/EarlierCapture.cpp
  inputs/clang/FrontEnd.cpp
  inputs/clang/Pipelines.cpp
  inputs/clang/StockDraft.cpp
  inputs/clang/Translate.cpp
  inputs/command/Launch.cpp
  inputs/command/MakeRule.cpp
  inputs/command/NamedCompiler.cpp
  inputs/command/ResponseFiles.cpp
  inputs/command/ToolchainChoice.cpp
  inputs/lit/LegacyPassFlags.cpp
  inputs/lit/LitCommands.cpp
  inputs/lit/LitScript.cpp
  launch/Attempt.cpp
  launch/Interception.cpp
  launch/Invocation.cpp
  launch/Journal.cpp
  launch/PluginChoice.cpp
  launch/Variants.cpp
  launch/Watch.cpp
  render/CiFormats.cpp
  render/Comparison.cpp
  render/Costs.cpp
  render/Html.cpp
  render/JudgedTotal.cpp
  render/Junit.cpp
  render/Lists.cpp
  render/Markdown.cpp
  render/Report.cpp
  render/Sarif.cpp
  render/Style.cpp
  render/Sweep.cpp
  searches/Bisect.cpp
  searches/CompiledProgram.cpp
  searches/Reduce.cpp
  searches/Regress.cpp
  searches/Reproduce.cpp
  searches/SameBug.cpp
  searches/bisect/Codegen.cpp
  searches/bisect/Search.cpp
  searches/bisect/TestRunner.cpp
  searches/bisect/UserTest.cpp
  searches/regress/CodegenCrossing.cpp
  searches/regress/CompileTime.cpp
  searches/regress/Compiler.cpp
  searches/regress/Course.cpp
  searches/regress/Crossing.cpp
  searches/regress/Gauges.cpp
  searches/regress/OptimizerCrossing.cpp
  searches/regress/Steps.cpp
  searches/regress/Vectorization.cpp
  searches/repro/CaseRunner.cpp
  searches/repro/Narrow.cpp
  searches/repro/NarrowLlc.cpp
  searches/repro/NarrowOpt.cpp
  searches/repro/PassList.cpp
  searches/repro/Regression.cpp
  searches/repro/StoredCase.cpp
  searches/repro/Tools.cpp
  searches/repro/Versions.cpp
  sweep/Corpus.cpp
  sweep/Import.cpp
  sweep/Plan.cpp
  sweep/Progress.cpp
  sweep/Shard.cpp
  sweep/Slurm.cpp
  sweep/SlurmQueue.cpp
  sweep/SweepHold.cpp)
target_link_libraries(passblame-client
  PUBLIC passblame-blame passblame-server
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::re2)
target_precompile_headers(passblame-client PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field.h> <google/protobuf/message.h>)

add_executable(passblame
  cli/BuildCommands.cpp
  cli/CheckCommands.cpp
  cli/JudgeCommand.cpp
  cli/LookupCommands.cpp
  cli/Main.cpp
  cli/RegressCommand.cpp
  cli/ReproCommand.cpp
  cli/RequestOptions.cpp
  cli/SameAs.cpp
  cli/SourceLines.cpp
  cli/StoredSweepCommands.cpp
  cli/SweepCommand.cpp
  cli/UpkeepCommands.cpp)
target_link_libraries(passblame PRIVATE passblame-client CLI11::CLI11)
target_precompile_headers(passblame PRIVATE <CLI/CLI.hpp>)

# It starts once for each candidate of a reduction, so it links next to nothing.
add_executable(passblame-reduce-test searches/repro/ReduceTest.cpp)

add_executable(passblame-launch launch/Main.cpp)
target_link_libraries(passblame-launch PRIVATE passblame-client)
# It is loaded into every program of a build, so it brings no C++ library along.
add_library(passblame-intercept MODULE launch/Intercept.cpp)
target_compile_options(passblame-intercept PRIVATE -fno-exceptions)
set_target_properties(passblame-intercept PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_dependencies(passblame passblame-intercept passblame-launch passblame-reduce-test passblame-stock)
install(TARGETS passblame passblame-intercept passblame-launch passblame-reduce-test
  LIBRARY DESTINATION "${CMAKE_INSTALL_BINDIR}")
