# Sourced by the scripts that cross-compile: makes sure that cargo can build for $rust_target, or the Pico.
# What has to be fetched or built is kept in $cache, outside the checkout.

target=${rust_target:-thumbv6m-none-eabi}
cache=${BLOCKGAUGE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/blockgauge}
rust_version=$(rustc --version | cut -d' ' -f2)

# Whether the sysroot $1 has the target's core library.
has_target() {
    compgen -G "$1/lib/rustlib/$target/lib/libcore-*" >/dev/null
}

# Builds the target's standard library from Rust's source, into the sysroot $1.
build_target() {
    if ! command -v micromamba >/dev/null; then
        echo "Rust's $target target is missing. Run: rustup target add $target" >&2
        exit 1
    fi
    local work=$cache/build-$target-$rust_version libraries=$1/lib/rustlib/$target/lib
    rm -rf "$work"
    mkdir -p "$work/crate/src" "$libraries"
    micromamba create -q -y -p "$work/source" -c conda-forge "rust-src=$rust_version"
    echo '#![no_std]' >"$work/crate/src/lib.rs"
    local source=$work/source/lib/rustlib/src/rust/library crates=core,alloc panic=abort object
    case $target in *-linux-* | *-windows-*) crates=std,panic_unwind panic=unwind ;; esac
    printf '%s\n' '[package]' 'name = "sysroot-seed"' 'edition = "2024"' '[workspace]' \
        '[profile.release]' "panic = '$panic'" >"$work/crate/Cargo.toml"
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source \
        RUSTFLAGS="-Cembed-bitcode=yes -Zforce-unstable-if-unmarked" \
        cargo build --release --target $target -Zbuild-std=$crates \
        --manifest-path "$work/crate/Cargo.toml" --target-dir "$work/out"
    if [[ $target == *-windows-gnu ]]; then
        for object in rsbegin rsend; do
            RUSTC_BOOTSTRAP=1 rustc --target $target --emit obj -o "$libraries/$object.o" "$source/rtstartup/$object.rs"
        done
    fi
    rm "$work/out/$target"/release/deps/libsysroot_seed-*
    cp "$work/out/$target"/release/deps/lib* "$libraries"
    rm -rf "$work"
}

# rustup can hang where it reaches no server. perl has a time-out on macOS too.
add_target() {
    perl -e 'alarm 60; exec @ARGV or exit 1' rustup target add $target
}

if ! has_target "$(rustc --print sysroot)"; then
    sysroot=$cache/sysroot-$rust_version
    if has_target "$sysroot" || ! add_target; then
        has_target "$sysroot" || build_target "$sysroot"
        export "CARGO_TARGET_$(tr 'a-z-' 'A-Z_' <<<"$target")_RUSTFLAGS=--sysroot $sysroot"
    fi
fi
