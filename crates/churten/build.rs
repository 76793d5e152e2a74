//! Puts an agent for each processor into the binary.
//!
//! `CHURTEN_AGENT_X86_64` and `CHURTEN_AGENT_AARCH64` name prebuilt ones; an empty value means none. Otherwise the
//! agent for the processor being built for is compiled here, as a static program.

use std::error::Error;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use flate2::Compression;
use flate2::read::GzEncoder;

/// As `uname -m` prints them.
const MACHINES: [&str; 2] = ["x86_64", "aarch64"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut images = String::new();
    for machine in MACHINES {
        let Some(agent) = agent_for(machine, &out)? else { continue };
        let bytes = fs::read(&agent).map_err(|error| format!("cannot read the agent {}: {error}", agent.display()))?;
        let (copy, packed) = (out.join(format!("agent-{machine}")), out.join(format!("agent-{machine}.gz")));
        fs::write(&copy, &bytes)?;
        fs::write(&packed, gzip(&bytes)?)?;
        images += &format!(
            "Image {{ machine: {machine:?}, bytes: include_bytes!({copy:?}), packed: include_bytes!({packed:?}), \
             checksum: {} }},",
            cksum(&bytes)
        );
    }
    Ok(fs::write(out.join("images.rs"), format!("&[{images}]"))?)
}

/// Packing here, and not at each first visit to a host, leaves time to pack well.
fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let level = if env::var("PROFILE")? == "release" { Compression::best() } else { Compression::fast() };
    let mut packed = Vec::new();
    GzEncoder::new(bytes, level).read_to_end(&mut packed)?;
    Ok(packed)
}

fn agent_for(machine: &str, out: &Path) -> Result<Option<PathBuf>> {
    let variable = format!("CHURTEN_AGENT_{}", machine.to_uppercase());
    println!("cargo::rerun-if-env-changed={variable}");
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    match env::var_os(variable).map(PathBuf::from) {
        Some(path) if path.as_os_str().is_empty() => Ok(None),
        Some(path) => {
            println!("cargo::rerun-if-changed={}", path.display());
            Ok(Some(path))
        }
        None if env::var("CARGO_CFG_TARGET_ARCH")? != machine || env::var("CARGO_CFG_TARGET_OS")? != "linux" => {
            Ok(None)
        }
        None if env::var_os("CLIPPY_ARGS").is_some() => Ok(None),
        None => build(out).map(Some),
    }
}

fn build(out: &Path) -> Result<PathBuf> {
    let (profile, profile_directory) =
        if env::var("PROFILE")? == "release" { ("agent", "agent") } else { ("dev", "debug") };
    let target = env::var("TARGET")?;
    // Beside `build/`, not inside it: `OUT_DIR` moves whenever this script's dependencies change.
    let target_directory = out.ancestors().nth(3).unwrap_or(out).join("agent-build");
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--manifest-path", "../churten_agent/Cargo.toml", "--profile", profile, "--target", &target])
        .arg("--target-dir")
        .arg(&target_directory)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+crt-static")
        .env("CARGO_PROFILE_DEV_STRIP", "true")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the agent did not build; linking it needs the static C library (libc6-dev, glibc-static)".into());
    }
    let agent = target_directory.join(target).join(profile_directory).join("churten-agent");
    watch_sources(&agent)?;
    Ok(agent)
}

/// Cargo lists a program's sources beside it, as a rule for `make`.
fn watch_sources(agent: &Path) -> Result<()> {
    let rule = fs::read_to_string(agent.with_extension("d"))?.replace("\\ ", "\0");
    let sources = rule.split_whitespace().skip(1).map(|source| source.replace('\0', " "));
    for source in sources.chain(["../../Cargo.toml".into(), "../../Cargo.lock".into()]) {
        println!("cargo::rerun-if-changed={source}");
    }
    Ok(())
}

/// The checksum of POSIX `cksum`, with which a host's shell tests a cached agent before it runs it.
fn cksum(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| if crc >> 31 == 1 { (crc << 1) ^ 0x04C1_1DB7 } else { crc << 1 };
    let table: [u32; 256] = std::array::from_fn(|byte| (0..8).fold((byte as u32) << 24, shift));
    let length = bytes.len().to_le_bytes();
    let length = &length[..length.len() - bytes.len().leading_zeros() as usize / 8];
    !bytes.iter().chain(length).fold(0, |crc, byte| (crc << 8) ^ table[usize::from((crc >> 24) as u8 ^ byte)])
}
