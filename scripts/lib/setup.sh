# shellcheck shell=bash
# What the scripts share: the packages that each needs, and configuring and building.
# Everything here writes to stderr, so that stdout belongs to the program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${STARLING_BUILD_DIR:-$root/build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

program_packages=(
  g++ cmake ninja-build pkg-config
  libcli11-dev libeigen3-dev libfmt-dev libhdf5-dev libpng-dev libtomlplusplus-dev nlohmann-json3-dev
  libopenmpi-dev openmpi-bin zlib1g-dev
  libepoxy-dev libglfw3-dev libglm-dev libimgui-dev libgl1 libgl1-mesa-dri fonts-dejavu-core
  libmicrohttpd-dev libturbojpeg0-dev
)
test_packages=(ffmpeg git iproute2 libboost-context-dev libgmock-dev libgtest-dev libx11-dev python3-dev python3-venv xdotool xvfb)
# Ubuntu has Chromium only as a snap. Without it, the tests in a browser skip.
if grep -qsx ID=debian /etc/os-release; then test_packages+=(chromium chromium-driver); fi
lint_packages=(clang-format-19 clang-tidy-22 libomp-22-dev shellcheck)

say() { echo "starling: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

# install_packages PACKAGE...: asks the network for nothing if all are there.
install_packages() {
  [[ -z ${STARLING_SKIP_PACKAGES:-} ]] || return 0
  if ! command -v apt-get >/dev/null; then
    say "this system has no apt, so the packages in docs/building.md are taken to be installed"
    return 0
  fi

  local package missing=() as_root=()
  for package in "$@"; do
    # One line per architecture.
    [[ $(dpkg-query --show --showformat='\n${db:Status-Status}' "$package" 2>/dev/null) == *$'\n'installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "installing with apt: ${missing[*]}"
  local otherwise="install them another way and set STARLING_SKIP_PACKAGES=1 (see docs/building.md)"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "that needs root, and there is no sudo: $otherwise"
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet --option DPkg::Lock::Timeout=120)
  # One unreachable source fails the update, but seldom the installation.
  "${apt[@]}" update >&2 || say "apt could not update all of its lists"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    fail "apt could not install them: $otherwise"
}

set_up_program() { install_packages "${program_packages[@]}"; }
set_up_tests() { install_packages "${program_packages[@]}" "${test_packages[@]}"; }
set_up_linters() { install_packages "${program_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"; }

# cached NAME: the value of a CMake variable, or nothing.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null || true; }

# configure [OPTION...]: options that an earlier call gave stay in force.
configure() {
  local options=()
  [[ -e $build/CMakeCache.txt ]] || options+=(-G Ninja)
  [[ -z ${STARLING_UNITY:-} ]] || options+=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
  cmake -S "$root" -B "$build" "${options[@]}" "$@" >&2
}

# Python's packages go into an environment in the build folder. Where none may be installed, the system's serve.
configure_tests() {
  local python=$build/python-env/bin/python wanted=$root/tests/python/requirements.txt has_python=ON
  if [[ -n ${STARLING_SKIP_PACKAGES:-} ]]; then
    python=$(command -v python3) && "$python" -c 'import nanobind, numpy, pytest' 2>/dev/null || has_python=OFF
  elif ! cmp --silent "$wanted" "$build/python-env/requirements.txt"; then
    say "installing with pip, into $build/python-env: $(paste -sd' ' "$wanted")"
    python3 -m venv "$build/python-env"
    "$python" -m pip install --quiet --disable-pip-version-check --no-compile --requirement "$wanted" >&2
    cp "$wanted" "$build/python-env"
  fi
  configure -DSTARLING_TESTS=ON -DSTARLING_PYTHON="$has_python" -DPython_EXECUTABLE="$python" "$@"
}

is_configured() { [[ -e $build/build.ninja || -e $build/Makefile ]]; }

builds_cuda() { grep -q STARLING_HAS_CUDA=1 "$build/compile_commands.json"; }

has_nvidia_driver() { [[ -e /proc/driver/nvidia/version || -e /usr/lib/wsl/lib/libcuda.so.1 ]]; }

advise_on_cuda() {
  has_nvidia_driver || return 0
  if [[ $(cached STARLING_CUDA) != ON ]] || builds_cuda; then return 0; fi
  say "there is an NVIDIA driver but no CUDA toolkit that works here, so this build runs on the CPU only."
  say "To use the GPU, install one from https://developer.nvidia.com/cuda-downloads and remove $build."
}

# compile [CMAKE BUILD OPTION...]
compile() {
  advise_on_cuda
  cmake --build "$build" --parallel "$jobs" "$@" >&2
}
