name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  agent:
    strategy:
      matrix:
        include:
          - { processor: x86_64, runner: ubuntu-24.04 }
          - { processor: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.processor }}-unknown-linux-musl
      PROCESSOR: ${{ matrix.processor }}
      CC: musl-gcc
    steps:
      - uses: actions/checkout@v5
      - name: Install the toolchain
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          rustup default stable && rustup target add "$TARGET"
      - name: Build the static agent
        run: |
          cargo build --locked --profile agent --target "$TARGET" --bin churten-agent
          cp "target/$TARGET/agent/churten-agent" "churten-agent-$PROCESSOR"
      - uses: actions/upload-artifact@v4
        with:
          name: agent-${{ matrix.processor }}
          path: churten-agent-*

  controller:
    needs: agent
    strategy:
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04, flags: --zig --compatibility manylinux_2_28 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, flags: --zig --compatibility manylinux_2_28 }
          - { platform: macos-x86_64, runner: macos-15-intel, flags: "" }
          - { platform: macos-aarch64, runner: macos-15, flags: "" }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      CHURTEN_AGENT_X86_64: ${{ github.workspace }}/agents/churten-agent-x86_64
      CHURTEN_AGENT_AARCH64: ${{ github.workspace }}/agents/churten-agent-aarch64
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v5
        with:
          pattern: agent-*
          merge-multiple: true
          path: agents
      - name: Build the wheel, with both agents inside
        run: |
          rustup default stable
          pip install 'maturin[zig]'
          maturin build --locked --release --out dist ${{ matrix.flags }}
      - name: Install it and run a task
        run: |
          python -m venv trial && trial/bin/pip install dist/*.whl
          trial/bin/churten adhoc localhost -m ping
      - name: Pack the binary with its man pages and completions
        run: |
          directory="churten-$PLATFORM"
          mkdir -p "$directory/completions"
          cp trial/bin/churten LICENSE README.md "$directory"
          "$directory/churten" manual "$directory/man1"
          for shell in bash fish zsh; do
            "$directory/churten" completions "$shell" >"$directory/completions/churten.$shell"
          done
          tar -czf "dist/$directory.tar.gz" "$directory"
      - name: Pack the source
        if: matrix.platform == 'linux-x86_64'
        run: maturin sdist --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.platform }}
          path: dist

  publish:
    needs: controller
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.whl *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *.whl *.tar.gz SHA256SUMS
