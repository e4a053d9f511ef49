# A tag such as v0.1.0 builds the daemon with its wheels and packages, the firmware and the arcade, and publishes them as a release.
name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: stable

jobs:
  daemon:
    strategy:
      fail-fast: false
      matrix:
        # Linux builds need the builder's glibc or a newer one, so they are made in an old system's image.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, image: "buildpack-deps:jammy" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04, image: "buildpack-deps:jammy", cross: aarch64-linux-gnu }
          - { target: armv7-unknown-linux-gnueabihf, runner: ubuntu-24.04, image: "buildpack-deps:jammy", cross: arm-linux-gnueabihf }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    env:
      TARGET: ${{ matrix.target }}
      # Otherwise it needs Visual C++'s runtime, which Windows does not bring.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install rustup
        if: matrix.image
        run: |
          curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
      - name: Check that the tag names the crate's version
        run: |
          package=$(cargo pkgid --locked blockgauge)
          echo "$GITHUB_REF_NAME is to release $package"
          test "$GITHUB_REF_NAME" = "v${package##*[#@]}"
      - name: Install the cross compiler
        if: matrix.cross
        env:
          CROSS: ${{ matrix.cross }}
        run: |
          apt-get update
          apt-get install --yes "gcc-$CROSS"
          echo "CARGO_TARGET_$(tr 'a-z-' 'A-Z_' <<<"$TARGET")_LINKER=$CROSS-gcc" >>"$GITHUB_ENV"
      - name: Build
        run: cargo build --locked --profile dist --target "$TARGET" -p blockgauge --bin blockgauge
      - name: Pack
        run: |
          name=blockgauge-$GITHUB_REF_NAME-$TARGET
          mkdir "$name" dist
          cp -R README.md LICENSE-* docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/dist/blockgauge.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/dist/blockgauge" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - name: Make the .deb
        if: matrix.image
        run: |
          cargo install --locked cargo-deb@3.8.0
          cargo deb -p blockgauge --variant release --profile dist --target "$TARGET" --no-build --no-strip --output dist/
      - name: Install pipx
        if: matrix.image
        run: |
          apt-get update
          apt-get install --yes pipx
      - name: Make the wheel
        run: |
          # maturin takes the licences from beside pyproject.toml.
          cp LICENSE-* server
          pipx run --spec 'maturin>=1.9,<2' maturin build --manifest-path server/Cargo.toml --profile dist --target "$TARGET" --compatibility pypi --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  firmware:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target thumbv6m-none-eabi --no-self-update
      - name: Build
        run: firmware/build
      - uses: actions/upload-artifact@v7
        with:
          name: firmware
          path: firmware/target/*.uf2
          if-no-files-found: error

  arcade:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown --no-self-update
      - name: Build
        run: |
          BLOCKGAUGE_HOME=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY web/arcade/build
          cp target/arcade/index.html blockgauge-arcade.html
      - uses: actions/upload-artifact@v7
        with:
          name: arcade
          path: blockgauge-arcade.html
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/arcade

  # After the release, which therefore does not depend on Pages being turned on.
  pages:
    needs: [publish]
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  publish:
    needs: [daemon, firmware, arcade]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum blockgauge* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes blockgauge* SHA256SUMS
