# Which folder may include which. Every build runs this script, as
#   cmake -DROOT=SOURCE_FOLDER -P Layers.cmake
# and fails on any other include, or on a source file in no listed folder.

cmake_minimum_required(VERSION 3.25)

# layer(FOLDER USES...): files under FOLDER may include each other, the messages,
# and the headers of USES. A subfolder that has a line of its own does not count
# as a part of its parent.
macro(layer folder)
  list(APPEND layers ${folder})
  set(uses_${folder} ${folder} ${ARGN})
endmacro()

set(blame pipelines/blame)
set(linked pipelines/linked)

layer(support)
layer(${blame}            support)
layer(support/repro       support ${blame})
layer(${linked}           support ${blame} LLVM)
layer(${linked}/compare   support ${blame} LLVM ${linked})
layer(${linked}/drivers   support ${blame} LLVM ${linked} ${linked}/compare)
layer(${linked}/verify    LLVM ${linked} ${linked}/compare)
layer(${linked}/plugin    support LLVM ${linked} ${linked}/verify)
layer(${linked}/evaluator LLVM ${linked})
layer(${linked}/listeners support ${blame} LLVM ${linked} ${linked}/compare ${linked}/drivers
                          ${linked}/verify ${linked}/evaluator)
layer(${linked}/worker    support ${blame} LLVM ${linked} ${linked}/compare ${linked}/drivers
                          ${linked}/listeners)
layer(pipelines/stock     support support/repro ${blame})

layer(storage             support ${blame} SQLite storage/sql)
layer(storage/sql         support ${blame} SQLite storage)
layer(server              support support/repro ${blame} gRPC storage)

set(base client/base)
set(connected ${base} client/connection)

layer(${base}             support)
layer(client/connection   support ${base} gRPC server)
layer(client/inputs       support ${connected})
layer(client/searches     support support/repro ${blame} ${connected})
layer(client/sweep        support ${connected} client/inputs)
# The launcher reads response files and make rules as the inputs do.
layer(client/launch       support ${base} client/inputs)
layer(client/build        support ${connected} client/inputs client/launch client/searches
                          client/sweep)
# The HTML report is made of the server's pages.
layer(client/render       support ${blame} server)
# `web` starts a server, and passblamed reads its options in the same way.
layer(client/cli          support ${connected} client/inputs client/searches client/sweep
                          client/build client/launch client/render server)

# The library or the layer that PATH belongs to. Empty for other libraries.
function(owner_of path result)
  set(owner "")
  if(path MATCHES "^(llvm|llvm-c|clang|lld)/")
    set(owner LLVM)
  elseif(path MATCHES "^grpc|\\.grpc\\.pb\\.h$")
    set(owner gRPC)
  elseif(path MATCHES "^SQLiteCpp/|^sqlite")
    set(owner SQLite)
  elseif(path MATCHES "^(\\.\\.|tests)/")
    set(owner "${CMAKE_MATCH_1}")
  else()
    foreach(folder IN LISTS layers)
      cmake_path(IS_PREFIX folder "${path}" is_inside)
      if(is_inside AND folder STRGREATER owner)
        set(owner ${folder})
      endif()
    endforeach()
  endif()
  set(${result} "${owner}" PARENT_SCOPE)
endfunction()

set(patterns "")
foreach(folder client pipelines proto server storage support)
  list(APPEND patterns "${ROOT}/${folder}/*.h" "${ROOT}/${folder}/*.cpp")
endforeach()
file(GLOB_RECURSE sources RELATIVE "${ROOT}" ${patterns})

foreach(source IN LISTS sources)
  owner_of("${source}" folder)
  if(NOT folder)
    message(SEND_ERROR "${source} is in no folder that cmake/Layers.cmake lists")
    continue()
  endif()
  file(STRINGS "${ROOT}/${source}" lines REGEX "^ *# *include")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1" header "${line}")
    owner_of("${header}" used)
    if(used AND NOT used IN_LIST uses_${folder})
      message(SEND_ERROR "${source} includes ${header}, but ${folder} may not use ${used}")
    endif()
  endforeach()
endforeach()
