name: Release

# For a tag such as v1.1.0: builds every package, and attaches them to a draft of the release.
on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  # With these, the wheel's build takes its objects from the first build.
  CCACHE_BASEDIR: ${{ github.workspace }}
  CCACHE_NOHASHDIR: 1

jobs:
  # First, since every other package holds it for `regard export`.
  web:
    name: npm package
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/check-web
      - name: Check that the tag is the version
        run: test "v$(node --print 'require("./build/web/package.json").version')" = "$GITHUB_REF_NAME"
      - run: mkdir -p build/dist && npm pack ./build/web --pack-destination build/dist
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: build/web
      - uses: actions/upload-artifact@v4
        with:
          name: package-npm
          path: build/dist

  debian:
    name: ${{ matrix.name }}
    needs: web
    strategy:
      matrix:
        include:
          - {name: linux-x86-64, runner: ubuntu-24.04, run: scripts/test-python && scripts/deb}
          - {name: linux-arm64, runner: ubuntu-24.04-arm, run: scripts/test-python && scripts/deb}
          - {name: windows-x64, runner: ubuntu-24.04, run: scripts/check-windows}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates ccache
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: actions/download-artifact@v4
        with:
          name: web
          path: build/web
      - run: ${{ matrix.run }}
      - name: Keep one sdist
        if: matrix.name == 'linux-arm64'
        run: rm build/dist/*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ matrix.name }}
          path: build/dist

  macos:
    name: macos-arm64
    needs: web
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: web
          path: build/web
      - name: Install the libraries
        run: |
          source scripts/lib/packages.sh
          { needs_for build; needs_for images; } | awk 'NF { print $4 }' | sort -u | xargs brew install
      - run: scripts/test-python
      - uses: actions/upload-artifact@v4
        with:
          name: package-macos-arm64
          path: build/dist/*.whl

  draft:
    name: Draft the release
    needs: [debian, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: package-*
          merge-multiple: true
          path: packages
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag packages/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
