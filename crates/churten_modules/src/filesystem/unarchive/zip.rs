//! Archives for Info-ZIP's `unzip`, which cannot compare, so that is done here.

use std::fs::{File, Metadata};
use std::io::{self, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use churten_pystd::fnmatch::fnmatch;
use churten_pystd::{glob, time};
use churten_value::bytes;

use super::{Plan, Unarchive, no_handler};
use crate::files::{FileAttributes, resolve_mode, umask};
use crate::{Context, Failure, OrFail};

/// How tar archives start when they are compressed with gzip, bzip2, xz and zstd.
const COMPRESSED: [&[u8]; 4] = [b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"];

struct Member {
    name: String,
    /// `d`, `f` or `L`, as in the list of changes.
    kind: char,
    mode: u32,
    size: u64,
    modified: i64,
    crc: u32,
}

/// A zip archive is read from its end, so it may follow a program that unpacks it.
pub fn may_be_inside(context: &Context, archive: &Path, magic: &[u8]) -> bool {
    let is_tar = COMPRESSED.iter().any(|start| magic.starts_with(start)) || magic.get(257..262) == Some(b"ustar");
    !is_tar && context.tool("unzip").is_ok_and(|unzip| unzip.arg("-l").arg(archive).read().is_some())
}

pub fn plan<'a>(context: &'a Context, task: &Unarchive, archive: &Path, dest: &Path) -> Result<Plan<'a>, Failure> {
    let unzip = context.tool("unzip").map_err(|failure| no_handler(archive, failure.message()))?.untranslated();
    let list = |options: &[&str]| match unzip.clone().args(options).arg(archive).run()? {
        output if output.success() => Ok(bytes::decode(&output.stdout).into_owned()),
        output => Err(no_handler(archive, &format!("unzip could not handle archive: {}", output.stderr_text()))),
    };
    let (details, sums) = (list(&["-Z", "-T", "-s"])?, list(&["-v", "-qq"])?);
    let crcs = sums.lines().filter_map(|line| u32::from_str_radix(line.split_whitespace().nth(6)?, 16).ok());
    let is_wanted = |member: &Member| {
        (task.include.is_empty() || task.include.iter().any(|pattern| fnmatch(&member.name, pattern)))
            && !task.excludes(&member.name)
    };
    let members = details.lines().filter_map(Member::parse).zip(crcs).map(|(member, crc)| Member { crc, ..member });

    let (mut names, mut changes, mut excluded) = (Vec::new(), String::new(), task.exclude.clone());
    let attributes = task.attributes.with_ids();
    for member in members.filter(is_wanted) {
        context.cancel().check()?;
        let path = dest.join(bytes::to_path(member.name.trim_start_matches('/')));
        match path.symlink_metadata() {
            Ok(status) if task.keep_newer && status.is_file() && status.mtime() > member.modified => {
                excluded.push(glob::escape(&member.name));
                continue;
            }
            Ok(status) => {
                let findings = member.compare(&attributes, task.io_buffer_size, &path, &status)?;
                changes.extend(findings.map(|code| format!("{code} {}\n", member.name)))
            }
            Err(_) => changes += &format!(">{}++++++.?? {}\n", member.kind, member.name),
        }
        names.push(member.name);
    }
    let unpack =
        unzip.arg("-o").args(&task.extra_opts).arg(archive).args(&task.include).flag("-x", !excluded.is_empty());
    let unpack = unpack.args(excluded).arg("-d").arg(dest);
    let is_needed = !changes.is_empty() || names.is_empty() && !task.include.is_empty() && !task.keep_newer;
    Ok(Plan { handler: "ZipArchive", members: names, unpack: is_needed.then_some(unpack), changes })
}

impl Member {
    /// From a line such as `-rw-r--r--  3.0 unx  12 tx stor 20250131.120000 a b.txt`.
    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = line.split_whitespace().take(7).collect();
        let [permissions, _, _, size, _, _, stamp] = fields[..] else { return None };
        let name = line.split_once(&format!(" {stamp} "))?.1.to_owned();
        let kind = if name.ends_with('/') {
            'd'
        } else if permissions.starts_with('l') {
            'L'
        } else {
            'f'
        };
        let mode = match permissions.get(1..)? {
            unix if unix.len() == 9 => {
                unix.chars().fold(0, |mode, letter| mode << 1 | u32::from("rwxst".contains(letter)))
            }
            // Other systems record only whether a file is a program.
            other if kind == 'd' || other.starts_with("rwx") => 0o777 & !umask(),
            _ => 0o666 & !umask(),
        };
        // A date that makes no sense is unpacked as the first that the format has.
        let modified = [stamp, "19800101.000000"].iter().find_map(|stamp| time::parse_local(stamp, "%Y%m%d.%H%M%S"))?;
        Some(Member { name, kind, mode, size: size.parse().ok().filter(|_| stamp.len() == 15)?, modified, crc: 0 })
    }

    /// What differs, in the letters of `rsync --itemize-changes`.
    fn compare(
        &self,
        attributes: &FileAttributes,
        buffer_size: usize,
        path: &Path,
        status: &Metadata,
    ) -> Result<Option<String>, Failure> {
        let kind = if status.is_dir() {
            'd'
        } else if status.is_symlink() {
            'L'
        } else {
            'f'
        };
        if kind != self.kind {
            return Ok(Some(format!("c{}++++++.??", self.kind)));
        }
        let current = status.mode() & 0o7777;
        let mode = attributes.mode.as_ref().map(|mode| resolve_mode(mode, current, status.is_dir()));
        let owner = attributes.uid()?.unwrap_or_else(|| rustix::process::getuid().as_raw());
        let group = attributes.gid()?.unwrap_or_else(|| rustix::process::getgid().as_raw());
        let is_file = status.is_file();
        let findings = [
            (
                'c',
                is_file && crc_of(path, buffer_size).or_fail(|| format!("Cannot read {}", path.display()))? != self.crc,
            ),
            ('s', is_file && status.len() != self.size),
            ('t', is_file && status.mtime() != self.modified),
            ('p', kind != 'L' && mode.transpose().map_err(Failure::new)?.unwrap_or(self.mode) != current),
            ('o', status.uid() != owner),
            ('g', status.gid() != group),
        ];
        let letters: String = findings.iter().map(|(letter, differs)| if *differs { *letter } else { '.' }).collect();
        Ok(findings.iter().any(|(_, differs)| *differs).then(|| format!(".{kind}{letters}.??")))
    }
}

fn crc_of(path: &Path, buffer_size: usize) -> io::Result<u32> {
    let mut sum = flate2::CrcWriter::new(io::sink());
    io::copy(&mut BufReader::with_capacity(buffer_size.clamp(512, 1 << 24), File::open(path)?), &mut sum)?;
    Ok(sum.crc().sum())
}
