add_library(passblame-support STATIC
  DatabaseFiles.cpp ShellLine.cpp StoredCompilation.cpp StoredRequest.cpp
  repro/Case.cpp repro/Script.cpp repro/Signature.cpp)
target_link_libraries(passblame-support PUBLIC passblame-text PRIVATE PkgConfig::re2)
forbid_includes(passblame-support "llvm/|grpc|SQLiteCpp/|sqlite|pipelines/|storage/|server/|client/")
