//! Running a program with a time-out, and with no signal handler in the host.

use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const POLL: Duration = Duration::from_millis(5);
const KEPT_BYTES: usize = 1 << 20;
/// How long to wait for a pipe to close after the exit: a daemon may have inherited it.
const PIPE_GRACE: Duration = Duration::from_secs(1);

pub(super) struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// How the program ended, unless it succeeded.
    pub failure: Option<String>,
}

pub(super) fn run(
    mut command: Command,
    timeout: Duration,
    is_unwanted: &dyn Fn() -> bool,
) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // In a group of its own it cannot read the terminal, and its children can be ended with it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(target_os = "linux")]
    end_with_this_thread(&mut command);
    let mut child = command.spawn()?;
    let captures = Capture::start(child.stdout.take())
        .and_then(|stdout| Ok((stdout, Capture::start(child.stderr.take())?)));
    let (stdout, stderr) = captures.inspect_err(|_| kill(&mut child))?;

    let failure = wait(&mut child, timeout, is_unwanted);
    let deadline = Instant::now() + PIPE_GRACE;
    Ok(Output { stdout: stdout.finish(deadline), stderr: stderr.finish(deadline), failure })
}

/// Ctrl-C misses its group, and the time-out dies with the host.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn end_with_this_thread(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};
    let arm = || Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: between fork and exec it makes one system call, and neither allocates nor locks.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, arm) };
}

fn wait(child: &mut Child, timeout: Duration, is_unwanted: &dyn Fn() -> bool) -> Option<String> {
    let deadline = Instant::now() + timeout;
    loop {
        match child.try_wait() {
            Ok(Some(status)) => {
                return (!status.success()).then(|| format!("failed with {status}"));
            }
            // The host reaps children or ignores SIGCHLD, so only the output can tell.
            Err(_) => return None,
            Ok(None) if Instant::now() < deadline && !is_unwanted() => thread::sleep(POLL),
            Ok(None) => {
                kill(child);
                return Some(format!("did not finish within {} s", timeout.as_secs_f32()));
            }
        }
    }
}

fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    if child.kill().is_ok() {
        let _ = child.wait();
    }
}

/// Drains a pipe on a thread, so that the program never blocks on it.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn start(pipe: Option<impl Read + Send + 'static>) -> io::Result<Self> {
        let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = bytes.clone();
        let reader = thread::Builder::new().name("deckwatch-pipe".into()).spawn(move || {
            let mut chunk = [0; 8192];
            loop {
                match pipe.read(&mut chunk) {
                    Ok(0) => return,
                    Ok(_) if sink.lock().len() >= KEPT_BYTES => {}
                    Ok(count) => sink.lock().extend_from_slice(&chunk[..count]),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(_) => return,
                }
            }
        })?;
        Ok(Self { bytes, reader })
    }

    fn finish(self, deadline: Instant) -> Vec<u8> {
        while !self.reader.is_finished() && Instant::now() < deadline {
            thread::sleep(POLL);
        }
        std::mem::take(&mut self.bytes.lock())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, timeout: Duration) -> Output {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, timeout, &|| false).unwrap()
    }

    #[test]
    fn a_program_that_hangs_is_ended_and_its_stderr_kept() {
        let output = shell("echo waiting >&2; sleep 60", Duration::from_secs(1));
        assert_eq!(output.failure.unwrap(), "did not finish within 1 s");
        assert_eq!(output.stderr, b"waiting\n");
    }

    #[test]
    fn a_daemon_that_holds_the_pipes_does_not_hold_up_the_result() {
        let started = Instant::now();
        let output = shell("sleep 8 & echo done", Duration::from_secs(60));
        assert_eq!((output.failure, &*output.stdout), (None, &b"done\n"[..]));
        assert!(started.elapsed() < Duration::from_secs(7));
    }

    #[test]
    fn a_flood_of_output_is_drained_but_not_kept() {
        let output = shell("head -c 8000000 /dev/zero", Duration::from_secs(60));
        assert_eq!(output.failure, None);
        assert!(output.stdout.len() < 2 * KEPT_BYTES);
    }
}
