# Each builds its parsers anew, instrumented, and takes the rest from a library.
function(add_fuzzer name library)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  set(sanitize -fsanitize=fuzzer,address,undefined)
  target_compile_options(${name} PRIVATE
    ${sanitize} -fno-sanitize-recover=all -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE ${sanitize})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

set(client "${PROJECT_SOURCE_DIR}/client")
set(commands "${client}/inputs/ToolCommand.cpp" "${PROJECT_SOURCE_DIR}/support/text/ShellLine.cpp")
add_fuzzer(fuzz-commands passblame-client
  Commands.cpp ${commands} "${client}/inputs/clang/Translate.cpp")
add_fuzzer(fuzz-run-lines passblame-client
  RunLines.cpp ${commands} "${client}/inputs/lit/LitCommands.cpp" "${client}/inputs/lit/LitScript.cpp")
add_fuzzer(fuzz-pipelines passblame-linked-22
  Pipelines.cpp "${client}/searches/repro/PassList.cpp"
  "${PROJECT_SOURCE_DIR}/pipelines/linked/drivers/PipelineText.cpp")
