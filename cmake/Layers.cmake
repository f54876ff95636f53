# Keeps each folder to its own libraries. Link dependencies stop most misuse,
# but system headers are visible to all, so includes are checked too.

# forbid_includes(TARGET REGEX [FOLDER]): TARGET does not build while a source
# under FOLDER, or the current one, includes a header that starts with REGEX.
function(forbid_includes target regex)
  cmake_path(APPEND CMAKE_CURRENT_SOURCE_DIR ${ARGN} OUTPUT_VARIABLE folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.h" "${folder}/*.cpp")
  string(JOIN - check ${target} layers ${ARGN})
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${check}.stamp")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND sh -c [[p=$1; shift; ! grep -HnE "^#include .($p)" "$@"]]
            sh "${regex}" ${sources}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${sources}
    COMMENT "Checking the includes in ${folder}"
    VERBATIM)
  add_custom_target(${check} DEPENDS "${stamp}")
  add_dependencies(${target} ${check})
endfunction()
