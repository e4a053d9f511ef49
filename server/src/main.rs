//! The `blockgauge` command.

fn main() -> std::process::ExitCode {
    blockgauge::main()
}
