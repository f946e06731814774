# shellcheck shell=bash
# The libraries' sources, for the builds that packaging/libraries makes. They are Debian's, from the
# mirror that this machine uses. All checkouts share them.

sources=${XDG_CACHE_HOME:-$HOME/.cache}/regard/sources

# fetch_sources RELEASE PACKAGE... A separate state for apt leaves this machine's lists alone.
fetch_sources() {
  local release=$1 state=$sources/.apt-$1 package mirror missing=()
  for package in "${@:2}"; do [[ -d $sources/$package ]] || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  install_missing sources
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  if [[ -z $mirror ]]; then
    echo "This needs Debian, after apt-get update: a container will do." >&2
    return 1
  fi
  rm -rf "$state"
  mkdir -p "$state/lists/partial"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" \
    >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
  echo "Fetching the sources of ${missing[*]}" >&2
  "${apt[@]}" update
  for package in "${missing[@]}"; do
    env -C "$state" "${apt[@]}" source --download-only --only-source "$package" >/dev/null
    dpkg-source --extract "$state/$package"_*.dsc "$state/$package" &>/dev/null
    mv "$state/$package" "$sources"
  done
  rm -r "$state"
}

# link_headers NAME...: libraries of headers alone, without the rest of /usr/include.
link_headers() {
  local name
  mkdir -p "$sources/headers"
  for name in "$@"; do ln -sfn "/usr/include/$name" "$sources/headers/$name"; done
}

# print_notices FILE...: Regard's licence, and then those of the libraries.
print_notices() {
  local file
  cat LICENSE
  printf '\nThis also holds code from the libraries below, under their own terms.\n'
  for file in "$@"; do
    printf '\n%s\n\n' ===============================================================================
    cat "$file"
  done
}
