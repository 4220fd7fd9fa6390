# What no Linux machine can check: Apple's compiler, C library, sample and xctrace.
name: macOS

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  build-and-test:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Build
        id: build
        run: make -j3 deps all
      # The other command tests build their inputs with Linux's compilers.
      - name: Test
        run: |
          brew install cmocka llvm
          python3 -m venv "$RUNNER_TEMP/python"
          "$RUNNER_TEMP/python/bin/pip" install pytest
          PATH=$PATH:$RUNNER_TEMP/python/bin:$(brew --prefix llvm)/bin
          cmocka=$(brew --prefix cmocka)
          CPATH=$cmocka/include LIBRARY_PATH=$cmocka/lib make -j3 check-units
          make check-command PYTEST_FLAGS="tests/test_apple.py tests/test_profile_formats_darwin.py"
      - name: Write and read gmon.out
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: scripts/check-recipes.sh build/release gmon
      - name: Record with sample
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: scripts/check-recipes.sh build/release sample
      - name: Record with xctrace
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: scripts/check-recipes.sh build/release xctrace

  formula:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install and test
        run: |
          git checkout -B main
          brew tap-new --no-git local/anyprof
          ln -s "$PWD/packaging/anyprof.rb" "$(brew --repository local/anyprof)/Formula"
          brew install --HEAD local/anyprof/anyprof
          brew test --HEAD local/anyprof/anyprof
