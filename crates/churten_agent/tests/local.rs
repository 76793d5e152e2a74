//! The agent behind a local connection: what playbooks cannot reach, or cannot see.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use churten_config::Config;
use churten_protocol::{Answer, Batch, Extras, ModuleCall, Precondition, Step};
use churten_transport::{Connection, Error, Exec, Image, Keywords, Pool, Settings, Stream};
use churten_value::Map;

static IMAGES: LazyLock<[Image; 1]> = LazyLock::new(|| {
    let agent = env!("CARGO_BIN_EXE_churten-agent");
    let bytes = std::fs::read(agent).expect("the agent is built").leak();
    let printed = std::process::Command::new("cksum").arg(agent).output().expect("`cksum` runs").stdout;
    let checksum = String::from_utf8_lossy(&printed).split(' ').next().and_then(|word| word.parse().ok());
    [Image { machine: std::env::consts::ARCH, bytes, packed: &[], checksum: checksum.expect("a checksum") }]
});

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(&*IMAGES, None));

fn connect() -> Connection {
    let keywords = Keywords { connection: Some("local"), ..Keywords::default() };
    let variable = |name: &str| Ok((name == "ansible_remote_tmp").then(|| env!("CARGO_TARGET_TMPDIR").into()));
    POOL.connection(Settings::resolve(&Config::default(), &keywords, &variable).expect("valid settings"))
}

fn shell(script: &str) -> Exec {
    Exec { argv: ["sh", "-c", script].map(String::from).into(), ..Exec::default() }
}

fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn concurrent_requests_each_get_their_own_reply() {
    let directory = tempfile::tempdir().unwrap();
    let meeting = directory.path().display();
    std::thread::scope(|scope| {
        for number in 0..8 {
            // None ends until all have begun.
            let script = format!(
                "cd {meeting}; touch {number}; until [ $(ls | wc -l) = 8 ]; do sleep 0.05; done; echo {number}"
            );
            scope.spawn(move || {
                assert_eq!(connect().exec(shell(&script)).unwrap().stdout, format!("{number}\n").as_bytes())
            });
        }
    });
}

#[test]
fn a_deadline_ends_the_command_and_spares_the_link() {
    let directory = tempfile::tempdir().unwrap();
    let (mut connection, file) = (connect(), directory.path().join("pid"));
    connection.open().unwrap();
    connection.set_deadline(Some(Instant::now() + Duration::from_secs(1)));
    let script = format!("echo $$ > {}; trap '' TERM; sleep 600", file.display());
    assert_eq!(connection.exec(shell(&script)).unwrap_err(), Error::TimedOut);
    let process = Path::new("/proc").join(std::fs::read_to_string(file).unwrap().trim());
    wait_until(|| !process.exists());
    assert_eq!(connect().exec(shell("exit 3")).unwrap().code, 3);
}

#[test]
fn a_file_larger_than_the_window_comes_back_whole_and_its_directory_goes() {
    let content: Vec<u8> = (0..=250).cycle().take(20_000_001).collect();
    let (connection, mut back) = (connect(), Vec::new());
    let path = connection.put_temporary(&mut &content[..], "big", 0o600).unwrap();
    connection.get(&path, &mut back).unwrap();
    assert!(back == content);
    drop(connection);
    wait_until(|| !Path::new(&path).parent().unwrap().exists());
}

#[test]
fn a_failed_upload_ends_early_with_its_cause() {
    let error = connect().put(&mut io::repeat(0), "/dev/full", 0o600).unwrap_err();
    assert!(matches!(error, Error::Failed(cause) if cause.contains("No space left")));
}

#[test]
fn a_batch_stops_at_the_first_module_that_falls_back() {
    let (connection, mut seen) = (connect(), Vec::new());
    let call = |name, data: &str| Step::Native(connection.module_call(name, Map::new().with("data", data)));
    let steps = vec![call("ping", "one"), call("ping", "two"), call("not_native", ""), call("ping", "three")];
    let note = |answer| match answer {
        Answer::Native(result) => seen.push(result.values.get_str("ping").unwrap().to_owned()),
        _ => seen.push("fallback".into()),
    };
    connection.run(Batch { steps, ..Batch::default() }, note).unwrap();
    assert_eq!(seen, ["one", "two", "fallback"]);
}

#[test]
fn a_module_runs_only_if_what_it_presumes_is_so() {
    let (connection, directory) = (connect(), tempfile::tempdir().unwrap());
    for (system, is_so) in [("Plan 9", false), ("Linux", true)] {
        let path = directory.path().join(system);
        let call = connection.module_call("file", Map::new().with("path", path.clone()).with("state", "touch"));
        let precondition = Some(Precondition::Fact { name: "system".into(), value: system.into() });
        let extras = Extras { precondition, ..Extras::default() };
        let answer = connection.run_one(Step::Native(ModuleCall { extras, ..call })).unwrap();
        assert_eq!((matches!(answer, Answer::Native(_)), path.exists()), (is_so, is_so));
    }
}

#[test]
fn a_file_can_be_run_at_once_while_other_threads_start_programs() {
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| {
                for _ in 0..40 {
                    let connection = connect();
                    let path = connection.put_temporary(&mut &b"#!/bin/sh\n"[..], "script", 0o700).unwrap();
                    assert_eq!(connection.exec(Exec { argv: vec![path], ..Exec::default() }).unwrap().code, 0);
                }
            });
        }
    });
}

#[test]
fn live_output_arrives_by_stream() {
    let (mut connection, heard) = (connect(), Arc::new(Mutex::new(Vec::new())));
    let sink = heard.clone();
    connection.on_output(Arc::new(move |stream, bytes| sink.lock().unwrap().push((stream, bytes.to_vec()))));
    let output = connection.exec(Exec { live: true, ..shell("printf out; printf err >&2") }).unwrap();
    let heard = heard.lock().unwrap();
    assert!(heard.contains(&(Stream::Stdout, output.stdout)) && heard.contains(&(Stream::Stderr, output.stderr)));
}

#[test]
fn a_channel_carries_every_byte_both_ways() {
    let mut channel = BufReader::new(connect().open_channel("echo hello; head -c 256").unwrap());
    let (mut greeting, mut echoed, all) = (String::new(), Vec::new(), (0..=255).collect::<Vec<u8>>());
    channel.read_line(&mut greeting).unwrap();
    channel.get_mut().write_all(&all).unwrap();
    channel.read_to_end(&mut echoed).unwrap();
    assert_eq!((greeting.as_str(), echoed), ("hello\n", all));
}
