# Workers link this library too. They start often, so it needs few shared
# libraries. It has no sanitizers, whose run time would not fit in their sandbox.
add_library(passblame-base STATIC
  process/Socket.cpp
  process/Spawn.cpp
  process/WorkerProcess.cpp
  text/EnumNames.cpp
  text/Excerpt.cpp
  text/Reasons.cpp
  text/WrongCode.cpp)
target_link_libraries(passblame-base PUBLIC passblame-proto fmt::fmt
                                     PRIVATE PkgConfig::re2)

add_library(passblame-support STATIC
  DatabaseFiles.cpp
  process/Confinement.cpp
  process/InstalledTool.cpp
  process/Interruption.cpp
  process/Machine.cpp
  process/Process.cpp
  process/Scratch.cpp
  text/Dates.cpp
  text/Phrases.cpp
  text/Regressions.cpp
  text/ShellLine.cpp
  text/Strings.cpp
  text/SweepPhrases.cpp)
target_link_libraries(passblame-support
  PUBLIC passblame-base absl::statusor absl::strings absl::time OpenSSL::Crypto
         PkgConfig::re2 sanitizers
  PRIVATE PkgConfig::seccomp)
target_precompile_headers(passblame-support PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field.h> <google/protobuf/message.h>)

# Commands that show a finding. They look for its symptom, which blame defines.
add_library(passblame-repro STATIC
  repro/BugReport.cpp
  repro/Bundle.cpp
  repro/Commands.cpp
  repro/CompilerCommands.cpp
  repro/RegressionScript.cpp
  repro/ReproCase.cpp
  repro/Script.cpp
  repro/StoredArguments.cpp
  repro/StoredCompilation.cpp
  repro/StoredRequest.cpp
  repro/Submitted.cpp)
target_link_libraries(passblame-repro PUBLIC passblame-support passblame-blame)
target_precompile_headers(passblame-repro REUSE_FROM passblame-support)
