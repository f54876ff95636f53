#!/usr/bin/env bash
# For ./bootstrap: takes the tools and libraries from conda-forge, into build/ and without root.
# shellcheck disable=SC2034,SC2154 # ./bootstrap has the other half of these variables.

# Installs the packages $2... into build/$1, unless an earlier call has done just that.
install_from_conda() {
  local folder=$PWD/build/$1 program action=create
  shift
  [[ $(cat "$folder/.packages" 2>/dev/null) != "$*" ]] || return 0
  program=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $program ]] || fail "this system has no package of all that passblame needs, or you may not
install them. conda-forge has them, which takes micromamba, mamba or conda on your PATH.
micromamba is one file and needs no root: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  [[ ! -d $folder/conda-meta ]] || action=install
  echo "Installing from conda-forge into $folder: $*"
  "$program" "$action" --yes --quiet --prefix "$folder" --override-channels \
    --channel conda-forge "$@" >/dev/null
  echo "$*" >"$folder/.packages"
}

# Sets llvms, compiler and the environment, so that the build sees nothing of the system's.
install_conda_packages() {
  case $command in
    lint | bench | fuzz | package) fail "'$command' needs Debian's packages" ;;
  esac
  local folder=$PWD/build/conda main=">=$oldest_llvm,<$((newest_llvm + 1))"
  local packages=(
    ccache cmake ninja pkg-config
    cli11 cpp-httplib fmt libabseil libarchive libgrpc libprotobuf libseccomp nlohmann_json openssl
    prometheus-cpp pugixml re2 sqlitecpp tomlplusplus zlib zstd
    # An older one brings a copy of fmt that does not fit.
    'spdlog>=1.15'
  )
  # The last LLVM shares the folder with the compiler. Each other one gets its own.
  ((${#llvms[@]} == 0)) || main="=${llvms[-1]}"
  packages+=("clangxx$main" "lld$main")
  [[ $llvm_choice != newest && ${#llvms[@]} == 0 ]] || packages+=("llvmdev$main")
  ((!has_tests)) || packages+=("lit$main" gcc git gmock grpcio gtest make protobuf python)
  install_from_conda conda "${packages[@]}"

  export PATH=$folder/bin:$PATH
  export PKG_CONFIG_LIBDIR=$folder/lib/pkgconfig:$folder/share/pkgconfig
  unset PKG_CONFIG_PATH CPATH LIBRARY_PATH
  compiler=${CXX:-$folder/bin/clang++} python=$folder/bin/python3
  [[ -n ${CXX:-} ]] || linker=lld
  options+=("-DCMAKE_PREFIX_PATH=$folder" "-DCMAKE_IGNORE_PREFIX_PATH=/usr;/usr/local;/"
    "-DCMAKE_BUILD_RPATH=$folder/lib" "-DCMAKE_INSTALL_RPATH=$folder/lib")
  if [[ $llvm_choice == newest ]]; then
    llvms=("$("$folder/bin/llvm-config" --version | cut -d . -f 1)")
  fi
  packaged=()
  ((${#llvms[@]} == 0)) || packaged=("${llvms[-1]}")
  for version in "${packaged[@]}"; do
    options+=("-DLLVM_${version}_CONFIG=$folder/bin/llvm-config")
  done
}
