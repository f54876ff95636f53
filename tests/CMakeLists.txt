find_package(GTest CONFIG REQUIRED)

# The first Python on PATH is often a private one, without the system's modules.
function(python_has_grpc result python)
  execute_process(COMMAND "${python}" -c "import grpc" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(Python3_EXECUTABLE python3 VALIDATOR python_has_grpc NO_CACHE)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# The cases run on every packaged LLVM; all other tests are written for 22.
string(REPLACE "," ";" versions "${PASSBLAME_LLVM}")
foreach(version IN LISTS versions)
  add_test(NAME cases-${version}
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/grade-cases"
            --passblame $<TARGET_FILE:passblame> --llvm ${version}
            "${CMAKE_CURRENT_SOURCE_DIR}/cases")
endforeach()
if(NOT "22" IN_LIST versions)
  return()
endif()

# A plugin leaves LLVM's symbols to the program that loads it.
add_library(faults MODULE plugin/Faults.cpp plugin/MachineFaults.cpp)
add_library(ambush MODULE plugin/Ambush.cpp)
add_library(wrong-edits MODULE plugin/WrongEdits.cpp)
foreach(plugin faults ambush wrong-edits)
  target_include_directories(${plugin} SYSTEM PRIVATE
    $<TARGET_PROPERTY:llvm-22,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${plugin} PRIVATE
    $<TARGET_PROPERTY:llvm-22,INTERFACE_COMPILE_OPTIONS>)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
endforeach()

function(add_unit_tests name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library} GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND ${name}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

add_unit_tests(unit-blame passblame-blame
  unit/blame/AssemblyTest.cpp unit/blame/ChecksTest.cpp unit/blame/DivergenceTest.cpp unit/blame/FailuresTest.cpp
  unit/blame/ReasonsTest.cpp unit/blame/ScriptedRunner.cpp unit/blame/SymptomTest.cpp
  unit/blame/VarianceTest.cpp)
target_precompile_headers(unit-blame PRIVATE
  <gmock/gmock.h> <google/protobuf/map_field.h> <google/protobuf/message.h>)
add_unit_tests(unit-linked passblame-linked-22 unit/BlockVerifierTest.cpp unit/MutationTest.cpp)
add_unit_tests(unit-stock passblame-stock-engine unit/stock/CodeTest.cpp unit/stock/LogTest.cpp)
add_unit_tests(unit-storage "passblame-storage;${SQLITECPP_LIBRARY}"
  unit/StorageTest.cpp unit/TalliesTest.cpp)
add_unit_tests(unit-client passblame-client
  unit/ComparisonTest.cpp unit/MachineTest.cpp unit/StepsTest.cpp unit/ToolCommandTest.cpp)
add_unit_tests(unit-queue "passblame-server;passblame-storage" unit/PeerTest.cpp unit/QueueTest.cpp)
target_compile_definitions(unit-queue PRIVATE WORKERS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(unit-queue passblame-worker-22)
add_subdirectory(fuzz)

add_executable(fill-store bench/FillStore.cpp)
target_link_libraries(fill-store PRIVATE passblame-storage)
set_target_properties(fill-store PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# The tests and the benchmark have a Python client of their own.
find_program(GRPC_PYTHON_PLUGIN grpc_python_plugin REQUIRED)
file(GLOB protos CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/*.proto")
set(python "${PROJECT_BINARY_DIR}/generated")
add_custom_command(OUTPUT "${python}/proto/service_pb2_grpc.py"
  COMMAND protobuf::protoc -I "${PROJECT_SOURCE_DIR}" --python_out "${python}"
          --grpc_out "${python}" "--plugin=protoc-gen-grpc=${GRPC_PYTHON_PLUGIN}" ${protos}
  DEPENDS ${protos}
  VERBATIM)
add_custom_target(python-client ALL DEPENDS "${python}/proto/service_pb2_grpc.py")

# conda-forge has FileCheck apart from the other tools.
set(tools "${LLVM_22_BINDIR}:${LLVM_22_BINDIR}/../libexec/llvm")
set(environment
  "PYTHONPATH=${python}"
  "PATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:${tools}:$ENV{PATH}"
  "FAULTS=$<TARGET_FILE:faults>"
  "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache"
  "PYTHONDONTWRITEBYTECODE=1")

add_test(NAME cli
  COMMAND Python3::Interpreter "${LLVM_22_BINDIR}/lit" --succinct --verbose
          --param "scratch=${CMAKE_CURRENT_BINARY_DIR}/cli"
          "${CMAKE_CURRENT_SOURCE_DIR}/cli")
set_tests_properties(cli PROPERTIES ENVIRONMENT "${environment}")

file(GLOB suites CONFIGURE_DEPENDS system/test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name "${suite}" NAME_WE)
  string(REPLACE "test_" "system-" name "${name}")
  set(command "${Python3_EXECUTABLE}" -m unittest "${suite}")
  if(name STREQUAL system-slurm)
    list(PREPEND command "${CMAKE_CURRENT_SOURCE_DIR}/with-slurm")
  endif()
  add_test(NAME ${name} COMMAND ${command}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/system")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
# These need LLVM 16, flang, Chromium, HAProxy or Slurm, as Debian installs them.
set(on_debian build flang page_commands regress slurm stock toolchains web web_lists wrong_code)
list(TRANSFORM on_debian PREPEND system-)
set_tests_properties(${on_debian} PROPERTIES LABELS needs-debian)
# The longest starts first.
set_tests_properties(system-repro PROPERTIES COST 1000)
