//! Archives for Info-ZIP's `unzip`. It cannot compare, so the archive's index is read here, to work out what it would make.

use std::fs::{File, Metadata};
use std::io::{self, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use churten_pystd::fnmatch::fnmatch;
use churten_pystd::glob;
use churten_pystd::path::basename;
use churten_value::bytes;
use jiff::civil::{DateTime, date};
use jiff::tz::TimeZone;
use zip::read::ZipFile;
use zip::result::ZipResult;
use zip::{ExtraField, System, ZipArchive};

use super::{Plan, Unarchive, no_handler, no_program};
use crate::files::{FileAttributes, resolve_mode, umask};
use crate::{Context, Failure, OrFail};

/// How tar archives start when they are compressed with gzip, bzip2, xz and zstd.
const COMPRESSED: [&[u8]; 4] = [b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"];

/// The older extra field for Unix times, which macOS still writes: the time of access, then that of modification.
const OLD_UNIX_FIELD: u16 = 0x5855;

type Entry<'a> = ZipFile<'a, BufReader<File>>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Directory,
    File,
    Link,
}

struct Member {
    name: String,
    kind: Kind,
    mode: u32,
    size: u64,
    modified: i64,
    crc: u32,
}

/// A zip archive is read from its end, so it may follow a program that unpacks it. `start` is the file's first block.
pub fn is_zip(archive: &Path, start: &[u8]) -> bool {
    let is_tar = COMPRESSED.iter().any(|magic| start.starts_with(magic)) || start.get(257..262) == Some(b"ustar");
    !is_tar && (start.starts_with(b"PK\x03\x04") || open(archive).is_ok())
}

pub fn plan<'a>(context: &'a Context, task: &Unarchive, archive: &Path, dest: &Path) -> Result<Plan<'a>, Failure> {
    let unzip = context.tool("unzip").map_err(|_| no_program(archive, "unzip"))?.untranslated();
    let members = match read_members(archive, &context.time_zone()) {
        Ok(members) => members,
        Err(error) if unzip.clone().arg("-l").arg(archive).query()?.success() => {
            return Err(Failure::unsupported(format!("only `unzip` can read the archive's index ({error})")));
        }
        Err(error) => return Err(no_handler(archive, &format!("unzip could not handle archive: {error}"))),
    };
    let is_wanted = |member: &Member| {
        (task.include.is_empty() || task.include.iter().any(|pattern| fnmatch(&member.name, pattern)))
            && !task.excludes(&member.name)
    };

    let mut plan =
        Plan { handler: "ZipArchive", members: Vec::new(), paths: Vec::new(), unpack: None, changes: String::new() };
    let mut excluded = task.exclude.clone();
    let attributes = task.attributes.with_ids(context);
    let is_flat = drops_directories(&task.extra_opts);
    for member in members.into_iter().filter(is_wanted) {
        context.cancel().check()?;
        if is_flat && member.kind == Kind::Directory {
            plan.members.push(member.name);
            continue;
        }
        let name = if is_flat { basename(&member.name) } else { member.name.trim_start_matches('/') };
        let path = dest.join(bytes::to_path(name));
        match path.symlink_metadata() {
            Ok(status) if task.keep_newer && status.is_file() && status.mtime() > member.modified => {
                excluded.push(glob::escape(&member.name));
                continue;
            }
            Ok(status) => {
                if let Some(letters) = member.compare(context, &attributes, task.io_buffer_size, &path, &status)? {
                    plan.changes += &format!("{letters} {}\n", member.name);
                }
            }
            Err(_) => plan.changes += &format!(">{}++++++.?? {}\n", member.kind.letter(), member.name),
        }
        plan.paths.push(name.to_owned());
        plan.members.push(member.name);
    }

    // `unzip` is left to complain of an `include` that fits nothing.
    let includes_nothing = plan.members.is_empty() && !task.include.is_empty() && !task.keep_newer;
    if !plan.changes.is_empty() || includes_nothing {
        let unpack = unzip.arg("-o").args(&task.extra_opts).arg(archive).args(&task.include);
        plan.unpack = Some(unpack.flag("-x", !excluded.is_empty()).args(excluded).arg("-d").arg(dest));
    }
    Ok(plan)
}

/// Whether `-j` is among the options, alone or with other letters. What follows `-P` or `-d` is a value.
fn drops_directories(options: &[String]) -> bool {
    let letters = options.iter().filter_map(|option| option.strip_prefix('-'));
    letters
        .flat_map(|letters| letters.chars().take_while(|letter| !"PdIO-".contains(*letter)))
        .any(|letter| letter == 'j')
}

fn open(archive: &Path) -> ZipResult<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(archive)?))
}

fn read_members(archive: &Path, zone: &TimeZone) -> ZipResult<Vec<Member>> {
    let mut archive = open(archive)?;
    (0..archive.len()).map(|index| Ok(Member::new(&archive.by_index_raw(index)?, zone))).collect()
}

impl Kind {
    fn of(status: &Metadata) -> Kind {
        match status.file_type() {
            kind if kind.is_dir() => Kind::Directory,
            kind if kind.is_symlink() => Kind::Link,
            _ => Kind::File,
        }
    }

    fn letter(self) -> char {
        match self {
            Kind::Directory => 'd',
            Kind::File => 'f',
            Kind::Link => 'L',
        }
    }
}

impl Member {
    fn new(entry: &Entry<'_>, zone: &TimeZone) -> Self {
        let name = bytes::decode(entry.name_raw()).into_owned();
        let kind = if name.ends_with('/') {
            Kind::Directory
        } else if entry.is_symlink() {
            Kind::Link
        } else {
            Kind::File
        };
        let modified = unix_time(entry).unwrap_or_else(|| {
            // A date that makes no sense is unpacked as the first that the format has.
            let local = local_time(entry).unwrap_or(date(1980, 1, 1).at(0, 0, 0, 0));
            zone.to_timestamp(local).unwrap_or_default().as_second()
        });
        Member { name, kind, mode: unpacked_mode(entry, kind), size: entry.size(), modified, crc: entry.crc32() }
    }

    /// What differs, in the letters of `rsync --itemize-changes`.
    fn compare(
        &self,
        context: &Context,
        attributes: &FileAttributes,
        buffer_size: usize,
        path: &Path,
        status: &Metadata,
    ) -> Result<Option<String>, Failure> {
        let kind = self.kind.letter();
        if Kind::of(status) != self.kind {
            return Ok(Some(format!("c{kind}++++++.??")));
        }
        let current_mode = status.mode() & 0o7777;
        let mode = match &attributes.mode {
            Some(mode) => resolve_mode(mode, current_mode, status.is_dir()).map_err(Failure::new)?,
            None => self.mode,
        };
        let owner = attributes.uid(context)?.unwrap_or_else(|| rustix::process::getuid().as_raw());
        let group = attributes.gid(context)?.unwrap_or_else(|| rustix::process::getgid().as_raw());
        let is_file = status.is_file();
        let crc = || crc_of(path, buffer_size).or_fail(|| format!("Cannot read {}", path.display()));
        let findings = [
            ('c', is_file && crc()? != self.crc),
            ('s', is_file && status.len() != self.size),
            ('t', is_file && status.mtime() != self.modified),
            ('p', self.kind != Kind::Link && mode != current_mode),
            // As in Ansible, and unlike rsync, the group shares the owner's column.
            if status.gid() == group { ('o', status.uid() != owner) } else { ('g', true) },
        ];
        let letters: String = findings.iter().map(|(letter, differs)| if *differs { *letter } else { '.' }).collect();
        Ok(findings.iter().any(|(_, differs)| *differs).then(|| format!(".{kind}{letters}..??")))
    }
}

/// The permissions that `unzip` gives. Other systems than Unix record only whether a file is read-only, though some of
/// their programs add Unix permissions, which count if the owner's agree.
fn unpacked_mode(entry: &Entry<'_>, kind: Kind) -> u32 {
    let recorded = entry.external_attributes() >> 16 & 0o777;
    let is_read_only = entry.external_attributes() & 1 != 0;
    let write = if is_read_only { 0 } else { 0o222 };
    let execute = if kind == Kind::Directory { 0o111 } else { 0 };
    let implied = 0o444 | write | execute;
    match entry.system() {
        System::Unix => recorded,
        System::Dos if recorded & 0o700 == implied & 0o700 => recorded,
        _ => implied & !umask(),
    }
}

/// The exact time, if an extra field has it.
fn unix_time(entry: &Entry<'_>) -> Option<i64> {
    let current = entry.extra_data_fields().find_map(|field| match field {
        ExtraField::ExtendedTimestamp(times) => times.mod_time(),
        _ => None,
    });
    let old = entry.extra_data_fields().find_map(|field| match field {
        ExtraField::Custom(field) if field.header_id == OLD_UNIX_FIELD => {
            Some(u32::from_le_bytes(field.data.get(4..8)?.try_into().ok()?))
        }
        _ => None,
    });
    current.or(old).map(i64::from)
}

fn local_time(entry: &Entry<'_>) -> Option<DateTime> {
    let time = entry.last_modified()?;
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()
}

fn crc_of(path: &Path, buffer_size: usize) -> io::Result<u32> {
    let mut sum = flate2::CrcWriter::new(io::sink());
    io::copy(&mut BufReader::with_capacity(buffer_size.clamp(512, 1 << 24), File::open(path)?), &mut sum)?;
    Ok(sum.crc().sum())
}
