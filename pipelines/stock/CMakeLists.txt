# A kind of compiler needs no line here.
file(GLOB compilers CONFIGURE_DEPENDS compilers/*.cpp)

add_library(passblame-stock-engine STATIC
  Compilation.cpp
  Files.cpp
  Job.cpp
  Modules.cpp
  StockRunner.cpp
  Toolchain.cpp
  Twins.cpp
  ${compilers}
  judging/DumpJudge.cpp
  judging/Revisions.cpp
  log/Ending.cpp
  log/Log.cpp
  log/Messages.cpp
  log/PassNames.cpp
  log/Stack.cpp
  measuring/Measure.cpp
  measuring/Remarks.cpp
  measuring/Sizes.cpp
  measuring/Times.cpp
  process/Sandbox.cpp
  process/ToolProcess.cpp
  process/Usage.cpp
  replays/BrokenIR.cpp
  replays/BrokenMachineCode.cpp
  replays/Crash.cpp
  replays/Dumps.cpp
  replays/Inquiries.cpp
  replays/Outputs.cpp
  replays/Traces.cpp
  text/IR.cpp
  text/MachineCode.cpp
  text/Outputs.cpp
  worker/Answer.cpp
  worker/InputFacts.cpp)
target_link_libraries(passblame-stock-engine
  PUBLIC passblame-blame passblame-repro Threads::Threads
  PRIVATE PkgConfig::seccomp ${CMAKE_DL_LIBS})
target_precompile_headers(passblame-stock-engine PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h> <re2/re2.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field.h> <google/protobuf/message.h>)

add_executable(passblame-stock worker/Main.cpp)
target_link_libraries(passblame-stock PRIVATE passblame-stock-engine)

# It is loaded into other programs, so it brings no C++ library along.
add_library(passblame-preload MODULE preload/Preload.cpp)
target_compile_options(passblame-preload PRIVATE -fno-exceptions)
set_target_properties(passblame-preload PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(passblame-stock passblame-preload)

install(TARGETS passblame-stock)
install(TARGETS passblame-preload LIBRARY DESTINATION "${CMAKE_INSTALL_BINDIR}")
