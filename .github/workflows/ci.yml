name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # With these, the wheel's build takes its objects from the first build.
  CCACHE_BASEDIR: ${{ github.workspace }}
  CCACHE_NOHASHDIR: 1

jobs:
  debian:
    name: Every check
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container: debian:12
    steps:
      - name: Install git, for a whole checkout
        run: apt-get update && apt-get install --yes git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
      - run: scripts/check-packages
      - uses: actions/upload-artifact@v4
        with:
          name: debian-12-x86-64
          path: build/dist

  arm:
    name: Linux on Arm
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes ccache
      - run: scripts/test
      - run: scripts/test-python
      - run: scripts/deb
      - uses: actions/upload-artifact@v4
        with:
          name: ubuntu-24.04-arm64
          path: build/dist

  macos:
    name: macOS
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Install the libraries
        run: |
          source scripts/lib/packages.sh
          { needs_for build; needs_for images; } | awk 'NF { print $4 }' | sort -u | xargs brew install ccache
      - run: scripts/demo
      - run: scripts/test-python
      - uses: actions/upload-artifact@v4
        with:
          name: macos-15-arm64
          path: build/dist
