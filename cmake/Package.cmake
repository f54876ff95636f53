# What is installed besides the programs, and the Debian package of it all.

file(GLOB units CONFIGURE_DEPENDS deploy/*.service deploy/*.timer)
install(FILES ${units} DESTINATION lib/systemd/system)
install(DIRECTORY proto TYPE DOC FILES_MATCHING PATTERN *.proto)
install(DIRECTORY deploy docs TYPE DOC)
install(FILES LICENSE README.md TYPE DOC)

function(install_generated program kind file folder)
  set(output "${PROJECT_BINARY_DIR}/share/${folder}/${file}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/${folder}")
  add_custom_command(TARGET manuals POST_BUILD BYPRODUCTS "${output}"
    COMMAND ${program} --generate ${kind} > "${output}")
  install(FILES "${output}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}")
endfunction()

add_custom_target(manuals ALL)
add_dependencies(manuals passblame passblamed)
add_dependencies(programs manuals)
foreach(program passblame passblamed)
  install_generated(${program} man ${program}.1 man/man1)
  install_generated(${program} bash ${program} bash-completion/completions)
  install_generated(${program} zsh _${program} zsh/site-functions)
  # Under /usr, Debian's zsh looks only here.
  install_generated(${program} zsh _${program} zsh/vendor-completions)
  install_generated(${program} fish ${program}.fish fish/vendor_completions.d)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The passblame developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Names the LLVM pass that did it")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A command line and a daemon that rerun a pipeline, and name the first pass that
breaks the verifier, crashes, or makes the code depend on debug info.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES bin/passblame bin/passblamed bin/passblame-launch bin/passblame-stock)
# repro runs the stock tools, --lto runs lld, and the stock engine runs c++filt.
string(REGEX REPLACE "([0-9]+)" "llvm-\\1,lld-\\1" tools "${PASSBLAME_LLVM}")
string(REGEX REPLACE "[,;]" ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils,${tools}")
include(CPack)
