#!/usr/bin/env bash
# For ./bootstrap: takes the tools and libraries from Debian's or Ubuntu's packages.
# shellcheck disable=SC2034,SC2154 # ./bootstrap has the other half of these variables.

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Fails without apt, or without the right to use it.
can_install() {
  if [[ -z ${apt_status:-} ]]; then
    apt_status=1
    if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
      # One unreachable source need not stop the install, which fails if it matters.
      as_root apt-get update -qq >&2 || true
      apt_status=0
    fi
  fi
  return "$apt_status"
}

system_has() {
  local package missing=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} == 0)) ||
    { can_install && apt-get install --simulate "${missing[@]}" >/dev/null 2>&1; }
}

# Prints the newest version for which the system has the package $1, with N for the version.
newest_in_system() {
  local version
  for ((version = newest_llvm; version >= $2; --version)); do
    ! system_has "${1/N/$version}" || { echo "$version" && return; }
  done
}

# Sets llvms, compiler and packages. Fails if the system lacks a package.
choose_system_packages() {
  command -v dpkg-query >/dev/null || return 1
  packages=(
    binutils ccache cmake ninja-build pkgconf
    libabsl-dev libarchive-dev libcli11-dev libcpp-httplib-dev libfmt-dev libgrpc++-dev
    libprotobuf-dev libpugixml-dev libre2-dev libseccomp-dev libspdlog-dev libsqlite3-dev
    libsqlitecpp-dev libssl-dev libtomlplusplus-dev libzstd-dev nlohmann-json3-dev
    prometheus-cpp-dev protobuf-compiler protobuf-compiler-grpc
  )
  system_has "${packages[@]}" || return 1
  is_installed "llvm-$newest_llvm-dev" || can_install || true
  if [[ $llvm_choice == newest ]]; then
    llvms=("$(newest_in_system llvm-N-dev "$oldest_llvm")")
    [[ -n ${llvms[0]} ]] || return 1
  fi
  packaged=()
  for version in "${llvms[@]}"; do
    if system_has "llvm-$version-dev"; then
      packaged+=("$version") packages+=("clang-$version" "llvm-$version" "llvm-$version-dev")
    fi
  done

  # clang is the compiler that is tested.
  version=$(newest_in_system clang-N 16)
  if [[ -n ${CXX:-} ]]; then
    compiler=$CXX
  elif [[ -n $version ]]; then
    compiler=clang++-$version linker=lld packages+=("clang-$version" "lld-$version")
  else
    compiler=g++ packages+=(g++)
  fi

  if ((has_tests)); then
    packages+=(libgmock-dev libgtest-dev "llvm-$newest_llvm-dev" "llvm-$newest_llvm-tools" python3)
    python=/usr/bin/python3
  fi
  case $command in
    # LLVM 16 stands for the compilers that have no worker.
    test) packages+=(clang-16 lld-16 llvm-16 "lld-$newest_llvm"
      "flang-$newest_llvm" chromium chromium-driver gcc git haproxy make munge openssl
      python3-grpcio python3-protobuf python3-selenium slurm-client slurmctld slurmd) ;;
    lint) packages+=(clang-format-22 clang-tidy-22 flake8 git mypy shellcheck) ;;
    bench) packages+=(csmith googletest libcsmith-dev make python3-grpcio python3-protobuf xz-utils
      zlib1g-dev) ;;
    fuzz) packages+=(libclang-rt-22-dev) ;;
    package) packages+=(dpkg-dev file) ;;
  esac
  system_has "${packages[@]}"
}

install_system_packages() {
  local package missing=()
  for package in "${packages[@]}"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
