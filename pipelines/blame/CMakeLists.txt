add_library(passblame-blame STATIC
  Align.cpp
  GroupId.cpp
  Symptom.cpp)
target_link_libraries(passblame-blame PUBLIC passblame-base PRIVATE absl::strings OpenSSL::Crypto PkgConfig::re2)

# dtl 1.20 has an ill-formed member that nothing calls, which clang rejects
# unless it leaves unused templates unread.
target_include_directories(passblame-blame SYSTEM PRIVATE "${DTL_INCLUDE_DIR}")
set_source_files_properties(Align.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")
