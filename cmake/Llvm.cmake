# Defines an interface target llvm-NAME for each LLVM that gets a worker, and
# lists the names in PASSBLAME_TOOLCHAINS. LLVM's own CMake package can be
# loaded only once per project, so this asks llvm-config.

function(ask_llvm_config result config)
  execute_process(COMMAND "${config}" ${ARGN} OUTPUT_VARIABLE answer
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  find_path(compilers_own_llvm llvm/IR/Module.h NO_CACHE NO_DEFAULT_PATH
    PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
endif()

function(add_llvm name config)
  ask_llvm_config(version "${config}" --version)
  if(version VERSION_LESS 19)
    message(FATAL_ERROR "passblame needs LLVM 19 or later, and ${config} is of LLVM ${version}")
  endif()
  ask_llvm_config(bindir "${config}" --bindir)
  ask_llvm_config(libdir "${config}" --libdir)
  ask_llvm_config(flags "${config}" --cppflags)
  ask_llvm_config(assertions "${config}" --assertion-mode)
  ask_llvm_config(libraries "${config}" --libfiles)
  ask_llvm_config(system_libraries "${config}" --system-libs)

  set(includes ${flags})
  list(FILTER includes INCLUDE REGEX "^-I")
  list(TRANSFORM includes REPLACE "^-I" "")
  list(FILTER flags EXCLUDE REGEX "^-I")
  # conda-forge's clang searches its own folder before any other system folder.
  if(compilers_own_llvm AND NOT compilers_own_llvm IN_LIST includes)
    list(TRANSFORM includes PREPEND "-I")
    list(APPEND flags ${includes} --system-header-prefix=llvm -Wno-cpp)
    set(includes "")
  endif()

  add_library(llvm-${name} INTERFACE)
  target_include_directories(llvm-${name} SYSTEM INTERFACE ${includes})
  # Code without RTTI links with either kind of LLVM. Class layouts depend on
  # NDEBUG, so that has to follow the library.
  target_compile_options(llvm-${name} INTERFACE ${flags} -fno-rtti
    $<IF:$<BOOL:${assertions}>,-UNDEBUG,-DNDEBUG>)
  target_link_libraries(llvm-${name} INTERFACE ${libraries} ${system_libraries})
  set(LLVM_${name}_BINDIR "${bindir}" PARENT_SCOPE)
  set(LLVM_${name}_LIBDIR "${libdir}" PARENT_SCOPE)
  list(GET libraries 0 library)
  set(LLVM_${name}_LIBRARY "${library}" PARENT_SCOPE)
  set(PASSBLAME_TOOLCHAINS ${PASSBLAME_TOOLCHAINS} ${name} PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${config}")
endfunction()

string(REPLACE "," ";" versions "${PASSBLAME_LLVM}")
foreach(version IN LISTS versions)
  find_program(LLVM_${version}_CONFIG llvm-config-${version} REQUIRED)
  add_llvm(${version} "${LLVM_${version}_CONFIG}")
endforeach()

foreach(entry IN LISTS PASSBLAME_CUSTOM_LLVM)
  if(NOT entry MATCHES "^([A-Za-z0-9_.-]+)=(.+)$")
    message(FATAL_ERROR "PASSBLAME_CUSTOM_LLVM takes NAME=DIR, not '${entry}'")
  endif()
  if(NOT EXISTS "${CMAKE_MATCH_2}/bin/llvm-config")
    message(FATAL_ERROR "${CMAKE_MATCH_2} has no bin/llvm-config; build LLVM's llvm-config target")
  endif()
  add_llvm(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}/bin/llvm-config")
endforeach()
