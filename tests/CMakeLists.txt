find_package(GTest CONFIG REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_custom_target(passblame-tests ALL)
list(GET PASSBLAME_TOOLCHAINS -1 newest)
if("22" IN_LIST PASSBLAME_TOOLCHAINS)
  set(newest 22)
endif()

# One plugin for each LLVM, which leaves LLVM's symbols to the program that
# loads it.
foreach(name IN LISTS PASSBLAME_TOOLCHAINS)
  add_library(faults-${name} MODULE plugin/Faults.cpp)
  target_include_directories(faults-${name} SYSTEM PRIVATE
    $<TARGET_PROPERTY:llvm-${name},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(faults-${name} PRIVATE
    $<TARGET_PROPERTY:llvm-${name},INTERFACE_COMPILE_OPTIONS>)
  set_target_properties(faults-${name} PROPERTIES PREFIX "")
endforeach()
