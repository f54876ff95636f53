# Language, warnings and build speed, for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PASSBLAME_WERROR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_PCH_INSTANTIATE_TEMPLATES ON)
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
# Stored results are keyed by the worker's build ID.
add_link_options(LINKER:--build-id LINKER:--as-needed)
include_directories("${PROJECT_SOURCE_DIR}")
include_directories(SYSTEM "${PROJECT_BINARY_DIR}/generated")

# A sanitizer's run time does not fit in a worker's sandbox and memory limit.
add_library(sanitizers INTERFACE)
if(PASSBLAME_SANITIZE)
  target_compile_options(sanitizers INTERFACE
    -fsanitize=${PASSBLAME_SANITIZE} -fno-sanitize-recover=all -gline-tables-only
    # With it, protobuf's maps get a member that its library does not know of.
    -U__SANITIZE_THREAD__)
  target_link_options(sanitizers INTERFACE -fsanitize=${PASSBLAME_SANITIZE})
  # gRPC's resolver leaks a few bytes, and `passblame-stock --verify` exits without freeing
  # its module. Some tests clear the environment, so this list is linked in.
  set(suppressions "${PROJECT_BINARY_DIR}/generated/KnownLeaks.cpp")
  file(CONFIGURE OUTPUT "${suppressions}" CONTENT
    [[extern "C" const char *__lsan_default_suppressions() { return "leak:libcares\nleak:libLLVM"; }
extern "C" const char *__lsan_default_options() { return "print_suppressions=0"; }
]])
  target_sources(sanitizers INTERFACE "${suppressions}")
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without this sloppiness ccache ignores files that use a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env
    "CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime"
    "${CCACHE}")
endif()
