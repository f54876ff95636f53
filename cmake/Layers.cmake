# Keeps each folder to its own libraries. Link dependencies stop most misuse,
# but system headers are visible to all, so includes are checked too.

# forbid_includes(TARGET REGEX): TARGET does not build while a source under the
# current folder includes a header whose path starts with REGEX.
function(forbid_includes target regex)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.h *.cpp)
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.layers")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND sh -c [[p=$1; shift; ! grep -HnE "^#include .($p)" "$@"]]
            sh "${regex}" ${sources}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${sources}
    COMMENT "Checking what ${target} includes"
    VERBATIM)
  add_custom_target(${target}-layers DEPENDS "${stamp}")
  add_dependencies(${target} ${target}-layers)
endfunction()
