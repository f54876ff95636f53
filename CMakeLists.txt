cmake_minimum_required(VERSION 3.25)
project(passblame VERSION 0.1.0 LANGUAGES CXX)

set(PASSBLAME_LLVM "22" CACHE STRING
  "Packaged LLVM versions to build a worker for, such as 19;22. It may be empty")
set(PASSBLAME_CUSTOM_LLVM "" CACHE STRING
  "Further workers, each NAME=DIR, where DIR is an LLVM build tree or install")
set(PASSBLAME_SANITIZE "" CACHE STRING
  "Sanitizers for all but the workers, such as address,undefined")
option(PASSBLAME_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Compiler)
include(Dependencies)
include(Llvm)

add_subdirectory(proto)
add_subdirectory(support)
add_subdirectory(pipelines/blame)
add_subdirectory(pipelines/linked)
add_subdirectory(pipelines/stock)
add_subdirectory(storage)
add_subdirectory(server)
add_subdirectory(client)

# Every target uses the messages, so each is built only after this check.
add_custom_target(layers
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${PROJECT_SOURCE_DIR}/cmake/Layers.cmake"
  COMMENT "Checking which folder includes which"
  VERBATIM)
add_dependencies(passblame-proto layers)

# All but the tests.
list(TRANSFORM PASSBLAME_TOOLCHAINS PREPEND passblame-worker- OUTPUT_VARIABLE workers)
add_custom_target(programs)
add_dependencies(programs passblame passblamed passblame-stock ${workers})

include(Package)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
