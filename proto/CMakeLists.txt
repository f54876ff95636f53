set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")

set(protos request reason report measure job sweep run worker build service)
list(TRANSFORM protos APPEND .proto OUTPUT_VARIABLE proto_files)
foreach(name IN LISTS protos)
  set(base "${generated}/proto/${name}")
  set(outputs "${base}.pb.cc" "${base}.pb.h")
  set(grpc_options "")
  if(name STREQUAL service)
    list(APPEND outputs "${base}.grpc.pb.cc" "${base}.grpc.pb.h")
    set(grpc_options --grpc_out "${generated}"
      "--plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN}")
  endif()
  add_custom_command(OUTPUT ${outputs}
    COMMAND protobuf::protoc -I "${PROJECT_SOURCE_DIR}" --cpp_out "${generated}"
            ${grpc_options} "${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto"
    DEPENDS ${proto_files}
    VERBATIM)
  list(APPEND message_sources "${base}.pb.cc")
endforeach()

# A worker that was built from other messages would be misunderstood.
set(hashes "")
foreach(file IN LISTS proto_files)
  file(SHA256 "${CMAKE_CURRENT_SOURCE_DIR}/${file}" hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 protocol "${hashes}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto_files})
file(CONFIGURE OUTPUT "${generated}/proto/Protocol.h"
  CONTENT "#define PASSBLAME_PROTOCOL \"@protocol@\"\n" @ONLY)

add_library(passblame-proto STATIC ${message_sources})
target_link_libraries(passblame-proto PUBLIC protobuf::libprotobuf)
target_compile_definitions(passblame-proto PUBLIC
  PASSBLAME_VERSION="${PROJECT_VERSION}")

add_library(passblame-grpc STATIC "${generated}/proto/service.grpc.pb.cc")
target_link_libraries(passblame-grpc PUBLIC passblame-proto PkgConfig::grpc)
