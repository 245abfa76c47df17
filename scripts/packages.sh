# Sourced by the other scripts: installs Debian packages, or names them where it cannot.

build_packages=(g++ cmake ninja-build libeigen3-dev)
# Without it, compiled models are interpreted.
if [[ $(uname -m) == x86_64 ]]; then build_packages+=(libxbyak-dev); fi
mpi_packages=(libopenmpi-dev openmpi-bin)
example_packages=(libcli11-dev nlohmann-json3-dev libfmt-dev libstb-dev libtinyxml2-dev)
test_packages=(catch2 git libboost-dev libsuitesparse-dev "${mpi_packages[@]}")
benchmark_packages=(libbenchmark-dev libcli11-dev libfmt-dev)
peer_packages=(libboost-dev libgsl-dev)
lint_packages=(clang clang-format clang-tidy-22)

# What shows that a package is present on a system without dpkg: a program, or a header.
evidence_of() {
  case $1 in
    g++) echo "${CXX:-c++}" ;;
    ninja-build) echo ninja ;;
    libeigen3-dev) echo eigen3/Eigen/Core ;;
    libxbyak-dev) echo xbyak/xbyak.h ;;
    libcli11-dev) echo CLI/CLI.hpp ;;
    nlohmann-json3-dev) echo nlohmann/json.hpp ;;
    libfmt-dev) echo fmt/format.h ;;
    libtinyxml2-dev) echo tinyxml2.h ;;
    libstb-dev) echo stb/stb_image_write.h ;;
    catch2) echo catch2/ ;;
    libopenmpi-dev) echo mpicxx ;;
    openmpi-bin) echo mpirun ;;
    libbenchmark-dev) echo benchmark/benchmark.h ;;
    libboost-dev) echo boost/numeric/odeint.hpp ;;
    libsuitesparse-dev) echo suitesparse/umfpack.h ;;
    libgsl-dev) echo gsl/gsl_odeiv2.h ;;
    libclang-rt-dev) echo clang ;;
    lld) echo ld.lld ;;
    *) echo "$1" ;;
  esac
}

is_present() {
  if command -v apt-get >/dev/null; then
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
    return
  fi
  local evidence prefix prefixes
  evidence=$(evidence_of "$1")
  [[ $evidence == */* ]] || { command -v "$evidence" >/dev/null; return; }
  IFS=: read -ra prefixes <<<"/usr:/usr/local:/opt/homebrew:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/include/$evidence ]] && return 0
  done
  return 1
}

# Fails, with a message, if a package is missing and cannot be installed.
install_packages() {
  local package missing=() as_root=()
  for package; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Missing (Debian's names): ${missing[*]}. Install them and run this again." >&2
    return 1
  fi
  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_sundials PREFIX
install_sundials() {
  local prefix=$1
  # Debian's SUNDIALS is built without optimisation, so it would be no fair rival.
  [[ -e $prefix/include/sundials/sundials_config.h ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "Going on without SUNDIALS: it comes from conda-forge, and micromamba is not on PATH." >&2
    return
  fi
  echo "Installing with micromamba into $prefix: sundials"
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge 'sundials>=7.1,<8' ||
    echo "Going on without SUNDIALS." >&2
}
