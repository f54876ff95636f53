# The templates become pairs of a name and a raw string.
file(GLOB templates CONFIGURE_DEPENDS web/templates/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
set(pairs "")
foreach(template IN LISTS templates)
  get_filename_component(name "${template}" NAME)
  file(READ "${template}" text)
  string(APPEND pairs "{\"${name}\", R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/server/web/templates.inc"
  CONTENT "@pairs@" @ONLY)

add_library(passblame-server STATIC
  Access.cpp Admission.cpp CallGuard.cpp DatabasePath.cpp Dispatch.cpp Entries.cpp
  JobRun.cpp JobTracker.cpp Keys.cpp Manuals.cpp Metrics.cpp Peer.cpp Requests.cpp
  Scheduler.cpp Server.cpp Service.cpp Slots.cpp SweepRun.cpp
  SweepVerdict.cpp Try.cpp Workers.cpp WorkerTask.cpp
  web/Archive.cpp web/DiffView.cpp web/Filters.cpp web/FindingView.cpp web/Http.cpp
  web/Lists.cpp web/Offer.cpp web/OneFile.cpp web/Overview.cpp web/Pages.cpp
  web/PlotView.cpp web/ReproduceView.cpp web/Template.cpp web/Views.cpp)
target_link_libraries(passblame-server
  PUBLIC passblame-grpc passblame-repro spdlog::spdlog Threads::Threads
  PRIVATE passblame-storage CLI11::CLI11 PkgConfig::archive httplib::httplib PkgConfig::prometheus)
target_precompile_headers(passblame-server PRIVATE
  <absl/status/statusor.h> <filesystem> <fmt/format.h>
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field.h> <google/protobuf/message.h>
  <grpcpp/grpcpp.h>)

# gRPC serves health checks, but reflection can describe them only with this.
set(health "${PROJECT_BINARY_DIR}/generated/server/daemon/health.pb.cc")
add_custom_command(OUTPUT "${health}"
  COMMAND protobuf::protoc -I "${PROJECT_SOURCE_DIR}" --cpp_out "${PROJECT_BINARY_DIR}/generated"
          server/daemon/health.proto
  DEPENDS daemon/health.proto
  VERBATIM)

add_executable(passblamed daemon/ConfigFile.cpp daemon/Main.cpp daemon/Options.cpp "${health}")
target_link_libraries(passblamed PRIVATE
  passblame-server CLI11::CLI11 tomlplusplus::tomlplusplus "${GRPC_REFLECTION_LIBRARY}")
install(TARGETS passblamed)
