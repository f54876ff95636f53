# What a worker links too. It starts often, so this needs few shared libraries,
# and a sanitizer's run time would not fit in its sandbox.
add_library(passblame-base STATIC
  process/Socket.cpp
  process/Spawn.cpp
  process/WorkerProcess.cpp
  text/EnumNames.cpp)
target_link_libraries(passblame-base PUBLIC passblame-proto fmt::fmt)

add_library(passblame-support STATIC
  DatabaseFiles.cpp
  process/Confinement.cpp
  process/Interruption.cpp
  process/Process.cpp
  process/Scratch.cpp
  repro/Case.cpp
  repro/Commands.cpp
  repro/StoredCompilation.cpp
  repro/StoredRequest.cpp
  text/Dates.cpp
  text/Phrases.cpp
  text/ShellLine.cpp
  text/Strings.cpp)
target_link_libraries(passblame-support
  PUBLIC passblame-base absl::statusor absl::strings absl::time OpenSSL::Crypto sanitizers
  PRIVATE PkgConfig::re2 PkgConfig::seccomp)
