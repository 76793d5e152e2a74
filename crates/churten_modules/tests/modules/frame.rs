//! Running programs for a request.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use churten_modules::{Context, Request};

#[test]
fn large_input_and_output_flow_at_once() {
    let input = vec![b'x'; 3 << 20];
    let output = Context::default().program("cat").stdin(input.clone()).query().unwrap();
    assert!(output.success() && output.stdout == input);
}

#[test]
fn the_environment_and_directory_belong_to_the_request() {
    let context = Context::new(Request { environment: vec![("PLACE".into(), "here".into())], ..Request::default() });
    assert_eq!(context.shell("echo $PLACE; pwd; umask").dir("/").umask(0o027).read().unwrap(), "here\n/\n0027\n");
    assert_eq!(context.expand("$PLACE/${NOWHERE}"), "here/${NOWHERE}");
    assert!(std::env::var_os("PLACE").is_none());
}

#[test]
fn a_signal_is_a_negative_status() {
    assert_eq!(Context::default().shell("kill -9 $$").query().unwrap().rc, -9);
}

#[test]
fn a_program_that_overruns_is_ended() {
    let error =
        Context::default().program("sleep").arg("600").timeout(Duration::from_millis(20)).try_run().unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::TimedOut);
}

#[test]
fn cancelling_ends_the_whole_group_even_if_it_ignores_sigterm() {
    let (started, has_started) = mpsc::channel();
    let live_output = Arc::new(move |_, _: &[u8]| started.send(()).unwrap());
    let context = Context::new(Request { live_output: Some(live_output), ..Request::default() });
    std::thread::scope(|scope| {
        let running = scope.spawn(|| context.shell("trap '' TERM; sleep 600 & echo started; wait").live().query());
        has_started.recv().unwrap();
        context.cancel().cancel();
        assert_eq!(running.join().unwrap().unwrap_err().message(), "The task was cancelled.");
    });
}

#[test]
fn the_temporary_directory_goes_with_the_request() {
    let context = Context::new(Request { temp_parents: vec!["/proc/nowhere".into()], ..Request::default() });
    let directory = context.temp_dir().unwrap().to_owned();
    assert!(directory.is_dir());
    drop(context);
    assert!(!directory.exists());
}
