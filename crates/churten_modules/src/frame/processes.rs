//! The host's processes, as `/proc` lists them.

use std::collections::{HashMap, HashSet};
use std::fs;

pub struct Process {
    pub id: i32,
    pub parent: i32,
    pub group: i32,
    pub session: i32,
    /// The program's name, which the kernel cuts to 15 bytes.
    pub name: String,
    state: char,
}

impl Process {
    /// Every process that has not ended. Without `/proc` there are none.
    pub fn all() -> Vec<Process> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<i32>().ok());
        ids.filter_map(|id| Process::read(&format!("/proc/{id}/stat"))).filter(|found| found.state != 'Z').collect()
    }

    /// The processes for which `is_root` holds, and all that they have started.
    pub fn trees(is_root: impl Fn(&Process) -> bool) -> Vec<Process> {
        let mut all = Process::all();
        let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
        for process in &all {
            children.entry(process.parent).or_default().push(process.id);
        }
        let mut pending: Vec<i32> = all.iter().filter(|process| is_root(process)).map(|process| process.id).collect();
        let mut members = HashSet::new();
        while let Some(id) = pending.pop() {
            members.insert(id);
            pending.extend(children.remove(&id).unwrap_or_default());
        }
        all.retain(|process| members.contains(&process.id));
        all
    }

    /// Whether one of its threads is computing or waiting for a disk, and not for time, input or another process.
    pub fn is_busy(&self) -> bool {
        let threads = fs::read_dir(format!("/proc/{}/task", self.id)).into_iter().flatten().flatten();
        let mut threads = threads.filter_map(|thread| Process::read(&format!("{}/stat", thread.path().display())));
        threads.any(|thread| matches!(thread.state, 'R' | 'D'))
    }

    pub fn arguments(&self) -> Vec<String> {
        let line = fs::read(format!("/proc/{}/cmdline", self.id)).unwrap_or_default();
        line.split(|byte| *byte == 0).map(|word| String::from_utf8_lossy(word).into_owned()).collect()
    }

    /// The line is `ID (NAME) STATE PARENT GROUP SESSION ...`, and the name may hold anything.
    fn read(path: &str) -> Option<Process> {
        let line = fs::read(path).ok()?;
        let line = String::from_utf8_lossy(&line);
        let (id, rest) = line.split_once(" (")?;
        let (name, rest) = rest.rsplit_once(") ")?;
        let mut fields = rest.split(' ');
        let state = fields.next()?.chars().next()?;
        let parent = fields.next()?.parse().ok()?;
        let group = fields.next()?.parse().ok()?;
        let session = fields.next()?.parse().ok()?;
        Some(Process { id: id.parse().ok()?, parent, group, session, name: name.to_owned(), state })
    }
}
