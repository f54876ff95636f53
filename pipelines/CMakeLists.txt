set(sources
  Text.cpp
  blame/Conclusion.cpp
  blame/Divergence.cpp
  blame/Failures.cpp
  blame/HiddenCause.cpp
  blame/History.cpp
  blame/Inquiry.cpp
  blame/Investigation.cpp
  blame/Loss.cpp
  blame/Misfit.cpp
  blame/Replay.cpp
  blame/RequiredPasses.cpp
  blame/TwinOutputs.cpp
  blame/Variance.cpp
  checks/Checks.cpp
  checks/Chronicle.cpp
  checks/Damage.cpp
  checks/ExtractModule.cpp
  checks/FollowDebugInfo.cpp
  checks/FollowMetadata.cpp
  checks/ListChanges.cpp
  checks/Losses.cpp
  checks/ObjectParts.cpp
  checks/SummarizeOutput.cpp
  checks/TakeSnapshots.cpp
  checks/TraceFunctions.cpp
  checks/VerifyChanges.cpp
  checks/VerifyMachineCode.cpp
  checks/VerifyWholeModule.cpp
  compare/Assembly.cpp
  compare/Diff.cpp
  compare/Fingerprint.cpp
  compare/Listing.cpp
  compare/MachineFingerprint.cpp
  compare/MachineStamp.cpp
  compare/Outputs.cpp
  compare/Stamp.cpp
  run/Assumptions.cpp
  run/Blackbox.cpp
  run/Codegen.cpp
  run/CodegenEvents.cpp
  run/Deaths.cpp
  run/DiscardedTbaa.cpp
  run/Execution.cpp
  run/Flags.cpp
  run/Input.cpp
  run/Optimizer.cpp
  run/OptimizerEvents.cpp
  run/PartialPipeline.cpp
  run/PipelineText.cpp
  run/Plugins.cpp
  run/Stderr.cpp
  run/Targets.cpp
  run/ThinLto.cpp
  run/Timeline.cpp
  run/Twins.cpp
  run/Unreadable.cpp
  worker/Autopsy.cpp
  worker/Child.cpp
  worker/Demangle.cpp
  worker/ForkingRunner.cpp
  worker/HugePages.cpp
  worker/Identity.cpp
  worker/Job.cpp
  worker/Run.cpp
  worker/Sandbox.cpp
  worker/Supervisor.cpp)

# dtl 1.20 has an ill-formed member that nothing calls, which clang rejects
# unless it leaves unused templates unread.
add_library(passblame-align STATIC compare/Align.cpp)
target_include_directories(passblame-align SYSTEM PRIVATE "${DTL_INCLUDE_DIR}")
target_compile_options(passblame-align PRIVATE
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")
forbid_includes(passblame-align "grpc|SQLiteCpp/|sqlite|storage/|server/|client/")
# A folder includes only those that come after it here.
set(above worker)
foreach(folder blame checks run compare)
  forbid_includes(passblame-align "pipelines/(${above})/" ${folder})
  string(APPEND above "|${folder}")
endforeach()

foreach(name IN LISTS PASSBLAME_TOOLCHAINS)
  set(library passblame-pipelines-${name})
  add_library(${library} STATIC ${sources})
  target_link_libraries(${library} PUBLIC
    llvm-${name} passblame-proto passblame-align PkgConfig::seccomp)
  target_compile_definitions(${library} PRIVATE
    PASSBLAME_LLVM_BIN_DIR="${LLVM_${name}_BINDIR}")
  target_precompile_headers(${library} PRIVATE
    <google/protobuf/generated_message_reflection.h>
    <google/protobuf/map_field_inl.h>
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
    ENABLE_EXPORTS ON INSTALL_RPATH "${LLVM_${name}_LIBDIR}")
  install(TARGETS passblame-worker-${name})
endforeach()
