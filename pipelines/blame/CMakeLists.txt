# A check needs no line here.
file(GLOB checks CONFIGURE_DEPENDS checks/*.cpp)

add_library(passblame-blame STATIC
  Align.cpp
  Assembly.cpp
  Blame.cpp
  CompilerReplay.cpp
  Diff.cpp
  FirstRuns.cpp
  GroupId.cpp
  History.cpp
  InputNotes.cpp
  Inquiry.cpp
  Presence.cpp
  RequiredPasses.cpp
  ShortDiff.cpp
  StepRecorder.cpp
  Symptom.cpp
  Verdict.cpp
  ${checks}
  failures/Confirm.cpp
  failures/Failures.cpp
  failures/WrongTarget.cpp
  variance/DifferenceFindings.cpp
  variance/Divergence.cpp
  variance/HiddenCause.cpp
  variance/Nondeterminism.cpp
  variance/ObjectWriter.cpp
  variance/RootDifferences.cpp
  variance/RunPair.cpp
  variance/Shortcut.cpp
  variance/Variance.cpp)
target_link_libraries(passblame-blame
  PUBLIC passblame-base
  PRIVATE absl::strings OpenSSL::Crypto PkgConfig::re2)
target_precompile_headers(passblame-blame PRIVATE
  <algorithm> <fmt/format.h> <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field.h> <google/protobuf/message.h>)
