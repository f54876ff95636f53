# A listener needs no line here.
file(GLOB listeners CONFIGURE_DEPENDS listeners/*.cpp)
file(GLOB evaluator CONFIGURE_DEPENDS evaluator/*/*.cpp)

set(sources
  ${listeners}
  ${evaluator}
  Text.cpp
  compare/Fingerprint.cpp
  compare/Listing.cpp
  compare/MachineFingerprint.cpp
  compare/MachineStamp.cpp
  compare/Outputs.cpp
  compare/Stamp.cpp
  drivers/Assumptions.cpp
  drivers/Codegen.cpp
  drivers/CodegenEvents.cpp
  drivers/CrashHandlers.cpp
  drivers/CrashRecord.cpp
  drivers/DiscardedTbaa.cpp
  drivers/Edits.cpp
  drivers/Execution.cpp
  drivers/Flags.cpp
  drivers/Input.cpp
  drivers/Optimizer.cpp
  drivers/OptimizerEvents.cpp
  drivers/ParseErrors.cpp
  drivers/PartialPipeline.cpp
  drivers/PassTracker.cpp
  drivers/PipelineText.cpp
  drivers/Plugins.cpp
  drivers/Rejection.cpp
  drivers/Shortcut.cpp
  drivers/Stderr.cpp
  drivers/Targets.cpp
  drivers/ThinLto.cpp
  drivers/Twins.cpp
  drivers/UnknownCpus.cpp
  verify/BlockVerifier.cpp
  verify/CachingVerifier.cpp
  verify/ChangeVerifier.cpp
  verify/LocalRules.cpp
  verify/Surroundings.cpp
  worker/Child.cpp
  worker/Demangle.cpp
  worker/ExitAnalysis.cpp
  worker/ForkingRunner.cpp
  worker/HugePages.cpp
  worker/InputFacts.cpp
  worker/Job.cpp
  worker/Run.cpp
  worker/Sandbox.cpp
  worker/Supervisor.cpp
  worker/ToolchainInfo.cpp)

# passblame uses every worker beside it, and one that is no longer built goes stale.
file(GLOB labels "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/passblame-plugin-*.txt")
foreach(label IN LISTS labels)
  string(REGEX MATCH "^(.*)/passblame-plugin-(.*)[.]txt$" ignored "${label}")
  if(NOT CMAKE_MATCH_2 IN_LIST PASSBLAME_TOOLCHAINS)
    file(REMOVE "${label}" "${CMAKE_MATCH_1}/passblame-plugin-${CMAKE_MATCH_2}.so"
      "${CMAKE_MATCH_1}/passblame-worker-${CMAKE_MATCH_2}")
  endif()
endforeach()

foreach(name IN LISTS PASSBLAME_TOOLCHAINS)
  set(library passblame-linked-${name})
  add_library(${library} STATIC ${sources})
  target_link_libraries(${library} PUBLIC
    llvm-${name} passblame-blame PkgConfig::seccomp)
  target_compile_definitions(${library} PRIVATE
    PASSBLAME_LLVM_BIN_DIR="${LLVM_${name}_BINDIR}")
  target_precompile_headers(${library} PRIVATE
    <google/protobuf/generated_message_reflection.h>
    <google/protobuf/map_field.h>
    <google/protobuf/message.h>
    <llvm/CodeGen/MachineFunction.h>
    <llvm/IR/DebugInfoMetadata.h>
    <llvm/IR/Instructions.h>
    <llvm/IR/Module.h>
    <llvm/Passes/PassBuilder.h>
    <llvm/Target/TargetMachine.h>)

  add_executable(passblame-worker-${name} worker/Main.cpp)
  target_link_libraries(passblame-worker-${name} PRIVATE ${library})
  # Or each fork would look the same symbols up again.
  target_link_options(passblame-worker-${name} PRIVATE LINKER:-z,now)
  # Plugins and stack traces look for a static LLVM's symbols in the worker.
  set_target_properties(passblame-worker-${name} PROPERTIES
    ENABLE_EXPORTS ON INSTALL_RPATH "${CMAKE_INSTALL_RPATH};${LLVM_${name}_LIBDIR}")

  # The compiler that loads it has LLVM's symbols. It takes the files that it
  # needs from the library, and exports none of their symbols.
  set(plugin passblame-plugin-${name})
  add_library(${plugin} MODULE plugin/Plugin.cpp)
  target_include_directories(${plugin} SYSTEM PRIVATE
    $<TARGET_PROPERTY:llvm-${name},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${plugin} PRIVATE
    $<TARGET_PROPERTY:llvm-${name},INTERFACE_COMPILE_OPTIONS>)
  target_compile_definitions(${plugin} PRIVATE PASSBLAME_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${plugin} PRIVATE $<TARGET_FILE:${library}>)
  target_link_options(${plugin} PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
  set_target_properties(${plugin} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(${plugin} ${library})
  add_dependencies(passblame-worker-${name} ${plugin})
  # passblame-launch reads here which compilers the plugin fits.
  set(label "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${plugin}.txt")
  file(CONFIGURE OUTPUT "${label}" CONTENT "${LLVM_${name}_LIBRARY}\n${LLVM_${name}_BINDIR}\n")

  # An install must go on working when the build folder is removed, unless all
  # programs have their libraries there.
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${LLVM_${name}_LIBDIR}" NORMALIZE goes_with_build)
  if(goes_with_build AND NOT LLVM_${name}_LIBDIR IN_LIST CMAKE_INSTALL_RPATH)
    install(CODE "message(STATUS \"Not installing worker ${name}, whose LLVM is in the build folder\")")
  else()
    install(TARGETS passblame-worker-${name} ${plugin}
      LIBRARY DESTINATION "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${label}" TYPE BIN)
  endif()
endforeach()
