# shellcheck shell=bash
# Finds what is missing, and installs it on Debian and Ubuntu or names it elsewhere.
# It keeps to bash 3.2, which is what macOS has.

# Each line: the kind of probe, what it looks for, the Debian package, the Homebrew formula.
# Where releases name a package differently, the line has a pattern, and apt is asked for the name.
needs_for() {
  case $1 in
    build) needs_for core && needs_for server ;;
    core) echo "
      command  c++                      g++                   gcc
      command  cmake                    cmake                 cmake
      command  ninja                    ninja-build           ninja
      command  pkg-config               pkgconf               pkgconf
      header   omp.h                    g++                   libomp
      header   zlib.h                   zlib1g-dev            zlib
      header   unicode/uchar.h          libicu-dev            icu4c
      header   fmt/format.h             libfmt-dev            fmt
      header   nlohmann/json.hpp        nlohmann-json3-dev    nlohmann-json
      header   toml++/toml.h            libtomlplusplus-dev   tomlplusplus
      header   csv.h                    libcsv-dev            libcsv
      header   archive.h                libarchive-dev        libarchive
      header   pugixml.hpp              libpugixml-dev        pugixml
      header   gumbo.h                  libgumbo-dev          gumbo-parser
      header   md4c.h                   libmd4c-dev           md4c
      header   CLI/CLI.hpp              libcli11-dev          cli11
      header   hwy/highway.h            libhwy-dev            highway
      header   oneapi/dnnl/dnnl.hpp     libdnnl-dev           onednn
      header   sentencepiece_trainer.h  libsentencepiece-dev  sentencepiece" ;;
    server) echo "
      header   boost/url.hpp            libboost-url[0-9.]*-dev  boost" ;;
    test) echo "
      command  make                     make                  make
      header   gtest/gtest.h            libgtest-dev          googletest
      header   gmock/gmock.h            libgmock-dev          googletest
      header   benchmark/benchmark.h    libbenchmark-dev      google-benchmark
      header   rapidcheck.h             librapidcheck-dev     rapidcheck
      command  msgfmt                   gettext               gettext
      module   pytest                   python3-pytest        pytest
      module   PIL                      python3-pil           pillow
      module   numpy                    python3-numpy         numpy" ;;
    cache) echo "
      command  ccache                   ccache                ccache" ;;
    images) echo "
      header   vips/vips.h              libvips-dev           vips
      header   curl/curl.h              libcurl4-openssl-dev  curl" ;;
    mpi) echo "
      command  mpirun                   openmpi-bin           open-mpi
      package  ompi-c                   libopenmpi-dev        open-mpi" ;;
    browser) echo "
      command  chromium                 chromium              chromium
      command  chromedriver             chromium-driver       chromedriver
      module   selenium                 python3-selenium      python" ;;
    lint) echo "
      command  git                      git                   git
      command  clang-format             clang-format          clang-format
      command  shellcheck               shellcheck            shellcheck" ;;
    tidy) echo "
      command  clang-tidy-22            clang-tidy-22         llvm" ;;
    venv) echo "
      module   ensurepip                python3-venv          python" ;;
    wheel) echo "
      module   ensurepip                python3-venv          python
      debian   python3-dev              python3-dev           python
      debian   patchelf                 patchelf              patchelf" ;;
    deb) echo "
      command  dh                       debhelper             dpkg" ;;
    policy) echo "
      command  lintian                  lintian               dpkg" ;;
    root) echo "
      command  debootstrap              debootstrap           debootstrap" ;;
    shells) echo "
      command  zsh                      zsh                   zsh
      command  fish                     fish                  fish
      command  groff                    groff-base            groff" ;;
    clang) echo "
      command  clang++                  clang                 llvm
      debian   libclang-rt-dev          libclang-rt-dev       llvm
      debian   libomp-dev               libomp-dev            libomp" ;;
    emulators) echo "
      command  qemu-x86_64              qemu-user             qemu" ;;
    aarch64) echo "
      command  aarch64-linux-gnu-g++    g++-aarch64-linux-gnu aarch64-elf-gcc" ;;
    sources) echo "
      command  dpkg-source              dpkg-dev              dpkg
      debian   icu-devtools             icu-devtools          icu4c" ;;
    web) needs_for sources && echo "
      command  cmake                    cmake                 cmake
      command  ninja                    ninja-build           ninja
      debian   nlohmann-json3-dev       nlohmann-json3-dev    nlohmann-json" ;;
    node) echo "
      command  node                     nodejs                node
      command  tsc                      node-typescript       typescript" ;;
    mingw) needs_for sources && echo "
      command  x86_64-w64-mingw32-g++-posix  g++-mingw-w64-x86-64-posix  mingw-w64" ;;
    wine) echo "
      command  wine                     wine                  wine-stable
      debian   wine64                   wine64                wine-stable" ;;
    coverage) echo "
      command  gcovr                    gcovr                 gcovr" ;;
    load) echo "
      command  wrk                      wrk                   wrk" ;;
    download) echo "
      command  curl                     curl                  curl
      debian   ca-certificates          ca-certificates       ca-certificates" ;;
  esac
}

has_command() { command -v "$1" >/dev/null; }

uses_apt() { [[ -e /etc/debian_version ]] && has_command apt-get; }

# Debian's Python packages are for Debian's interpreter, whichever comes first on the PATH.
system_python() {
  if uses_apt; then echo /usr/bin/python3; else command -v python3 || echo python3; fi
}

# Asks the compiler, so that a library counts wherever it came from.
has_header() {
  local prefixes prefix flags=(-x c++ -E)
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-/usr/local}"
  for prefix in "${prefixes[@]}"; do flags+=("-I$prefix/include"); done
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    "${CXX:-c++}" "${flags[@]}" - &>/dev/null
}

is_present() {
  case $1 in
    command) has_command "$2" ;;
    package) pkg-config --exists "$2" 2>/dev/null ;;
    header) has_header "$2" ;;
    module) "$(system_python)" -c "import $2" &>/dev/null ;;
    debian) ! uses_apt || [[ $(dpkg-query -Wf '${db:Status-Status}' "$2" 2>&1) == installed ]] ;;
  esac
}

# Homebrew keeps some libraries out of its main prefix, where CMake would not look.
add_homebrew_prefixes() {
  local home
  home=$(brew --prefix)
  CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$home
  export CMAKE_PREFIX_PATH=$CMAKE_PREFIX_PATH:$home/opt/icu4c:$home/opt/libomp:$home/opt/libarchive
}

# apt_name PACKAGE prints a name as it is, and for a pattern the name that apt has: the one without
# a version, which is the release's default, or else the newest.
apt_name() {
  local names
  if [[ $1 == *[*]* ]]; then
    names=$(apt-cache search --names-only "^$1\$" 2>/dev/null | cut -d ' ' -f 1 | grep -x "$1") || true
  fi
  grep -v '[0-9]' <<<"${names-}" | grep . || sort -V <<<"${names:-${1/\[*\]\*/}}" | tail -n 1
}

apt_names() {
  local package
  for package in "$@"; do apt_name "$package"; done | xargs
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0) names
  if ((EUID != 0)); then
    has_command sudo || return
    apt=(sudo "${apt[@]}")
  fi
  # One dead source fails the update, though the packages may all come from the others.
  "${apt[@]}" update || true
  read -ra names <<<"$(apt_names "$@")"
  echo "Installing ${names[*]}"
  "${apt[@]}" install --yes --no-install-recommends --no-upgrade "${names[@]}" >/dev/null
}

# debian_packages_with_headers GROUP: the installed packages that hold the group's libraries' headers.
debian_packages_with_headers() {
  needs_for "$1" | awk '$1 == "header" && $3 ~ /-dev$/ { print "/usr/include/" $2 }' |
    { xargs dpkg-query --search 2>/dev/null || true; } | cut -d : -f 1 | sort -u
}

# For captioning, whose libraries are large. REGARD_IMAGES=OFF does without, and so does a failure.
install_image_libraries() {
  [[ ${REGARD_IMAGES:-} == OFF ]] || install_missing images ||
    echo "Going on without them: everything but pictures will work." >&2
}

# use_conda_forge COMMAND PACKAGE puts the package's programs on the PATH. All checkouts share it.
use_conda_forge() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/regard/${2%%=*}
  if [[ ! -x $prefix/bin/$1 ]]; then
    if ! has_command micromamba; then
      echo "Install ${2/=/ }, or micromamba, which fetches it from conda-forge." >&2
      return 1
    fi
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$2"
  fi
  export PATH=$prefix/bin:$PATH CONDA_PREFIX=$prefix
}

# install_missing GROUP... returns once all that the groups of needs_for name is present.
install_missing() {
  local group probe sought package formula missing=() packages=() formulae=()
  if ! uses_apt && has_command brew; then add_homebrew_prefixes; fi
  for group in "$@"; do
    while read -r probe sought package formula; do
      if [[ -z $probe ]] || is_present "$probe" "$sought"; then continue; fi
      missing+=("$sought")
      [[ " ${packages[*]-} " == *" $package "* ]] || packages+=("$package")
      [[ " ${formulae[*]-} " == *" $formula "* ]] || formulae+=("$formula")
    done <<<"$(needs_for "$group")"
  done
  if ((${#missing[@]} == 0)) || { uses_apt && apt_install "${packages[@]}" >&2; }; then return; fi

  cat >&2 <<END
Missing: ${missing[*]}
Install these packages, or your system's equivalents, and run this again.
  Debian 12+, Ubuntu 24.04+ (as root):  apt-get install $(apt_names "${packages[@]}")
  Homebrew:  brew install ${formulae[*]}
If a library is installed in a place of its own, add that to CMAKE_PREFIX_PATH.
END
  return 1
}
