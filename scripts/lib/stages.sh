# shellcheck shell=bash
# What .ci/run and .ci/release share: named and timed stages, the data, and a compiler cache.

timings=()

# stage NAME COMMAND...
stage() {
  local name=$1 start=$SECONDS
  shift
  printf '\n=== %s\n' "$name"
  "$@"
  timings+=("$(printf '%5d s  %s' $((SECONDS - start)) "$name")")
  printf '=== %s took %d s\n' "$name" $((SECONDS - start))
}

print_timings() {
  printf '\n'
  printf '%s\n' "${timings[@]}"
  printf '%5d s  in all\n' "$SECONDS"
}

if [[ -z ${REGARD_DATA+set} && -d ../shared/data ]]; then
  REGARD_DATA=$(realpath ../shared/data)
  export REGARD_DATA
fi

# With these, the wheel's build takes its objects from the first build.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CMAKE_ARGS=-DREGARD_WERROR=ON
