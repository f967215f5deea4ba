name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since the packages need the glibc that they were built on.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/toolchains
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - run: make dist PYTHON=python
      - uses: actions/upload-artifact@v5
        with:
          name: packages-${{ matrix.runner }}
          path: dist/

  build-musl:
    runs-on: ubuntu-24.04
    container: rust:1.95-alpine3.23
    timeout-minutes: 60
    env:
      # A library that others load must share their libc.
      RUSTFLAGS: -C target-feature=-crt-static
    steps:
      - run: apk add build-base dotnet10-sdk git maven nodejs npm openjdk17-jdk patchelf python3
      - uses: actions/checkout@v5
      - run: make dist
      - uses: actions/upload-artifact@v5
        with:
          name: packages-musl
          path: dist/

  install:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/toolchains
      - run: make test-release
