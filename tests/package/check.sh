#!/usr/bin/env bash
# check.sh WAY BUILD: gets Starling as a user would, into a fresh folder, and uses it there.
# CI runs `installed` and `included`. `fetched`, `deb` and `pip` take minutes, and are for before a release.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "${2:-$root/build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

configure_outside() {
  cp -r "$root/tests/package/outside" .
  cmake -S outside -B outside/build -G Ninja "$@"
}

use_libraries() {
  cmake --build outside/build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  outside/build/sorting
  outside/build/cluster
  test -s cluster.hdf5
}

use_prefix() {
  if grep -rF -e "\"$root" -e ";$root" -e ":$root" "$1" --include='*.cmake'; then exit 1; fi
  (($(find "$1/include/starling/detail/sim" -type f | wc -l) < 20))
  "$1/bin/starling" run evrard --set generate.count=500 --steps 2 --out run
  "$1/bin/starling" render run --size 64x64 --out picture.png
  configure_outside -DCMAKE_PREFIX_PATH="$work/$1"
  use_libraries
}

commit() { git -C "$root" rev-parse HEAD; }

fetch() {
  commit || exit 77
  configure_outside -DSTARLING_URL="file://$root" -DSTARLING_TAG="$(commit)" -DSTARLING_CUDA="${STARLING_CUDA:-OFF}" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

case $1 in
  installed)
    cmake --install "$build" --prefix first >/dev/null
    mv first moved
    use_prefix moved
    ;;
  included)
    # The solver's user is compiled but not linked, which would build the whole solver again.
    fetch
    cmake --build outside/build --target sorting "$(ninja -C outside/build -t targets all | grep -o '^CMakeFiles/cluster.dir/[^:]*\.o')"
    outside/build/sorting
    ;;
  fetched)
    fetch
    use_libraries
    ;;
  deb)
    cpack --config "$build/CPackConfig.cmake" -B .
    dpkg-deb --extract starling_*.deb unpacked
    use_prefix unpacked/usr
    ;;
  pip)
    python3 -m venv env
    env/bin/pip wheel --no-deps "git+file://$root@$(commit)"
    env/bin/pip install starling-*.whl pytest
    env/bin/pytest "$root/tests/python/test_gravity.py" "$root/tests/python/test_simulation.py"
    ;;
  *) exit 2 ;;
esac
