//! Has timely connect the processes, and checks that they belong together.

use std::any::Any;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::sync::OnceLock;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use timely::CommunicationConfig;
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};
use timely::communication::networking::create_sockets;

use crate::native::Layout;

/// A machine that loses power closes no socket.
const SILENCE: Duration = Duration::from_secs(15);
const PROBE_EVERY: Duration = Duration::from_secs(1);

/// A second handle on the connection to each other process, by its number.
static CHANNELS: OnceLock<Vec<Option<TcpStream>>> = OnceLock::new();

/// What each worker communicates through, and the threads behind that.
pub type Channels = (Vec<AllocatorBuilder>, Box<dyn Any + Send>);

pub fn connect(layout: &Layout) -> Result<Channels, String> {
    let Layout { hosts, process, .. } = layout;
    if hosts.len() < 2 {
        return match layout.workers {
            1 => CommunicationConfig::Thread.try_build(),
            workers => CommunicationConfig::Process(workers).try_build(),
        };
    }
    let cannot_listen = |error| format!("cannot listen at {}: {error}", hosts[*process]);
    let mut sockets = onto_standard_error(|| create_sockets(hosts.clone(), *process, false))
        .map_err(cannot_listen)?;
    greet(&mut sockets, layout)?;
    let handles = sockets
        .iter()
        .map(|socket| socket.as_ref()?.try_clone().ok());
    CHANNELS.get_or_init(|| handles.collect());

    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(layout.workers, hooks.refill.clone(), None);
    let (builders, threads) =
        initialize_networking_from_sockets(local, sockets, *process, layout.workers, hooks)
            .map_err(|error| format!("cannot start the channels to other processes: {error}"))?;
    let builders = builders.into_iter().map(AllocatorBuilder::Tcp).collect();
    Ok((builders, Box::new(threads)))
}

pub fn name_of(process: usize, hosts: &[String]) -> String {
    format!("process {process} at {}", hosts[process])
}

/// A process that has answered no probe for a while. Others may give up on it before this one does,
/// and their leaving is then not the cause.
pub fn silent_process() -> Option<usize> {
    let is_silent = |channel: &TcpStream| {
        // SAFETY: the struct is all integers, and the call is given its size.
        let info = unsafe {
            let mut info: libc::tcp_info = std::mem::zeroed();
            let mut size = size_of_val(&info) as libc::socklen_t;
            let place = (&raw mut info).cast();
            libc::getsockopt(
                channel.as_raw_fd(),
                libc::SOL_TCP,
                libc::TCP_INFO,
                place,
                &mut size,
            );
            info
        };
        let heard = info.tcpi_last_ack_recv.min(info.tcpi_last_data_recv);
        Duration::from_millis(heard.into()) > SILENCE / 2
    };
    let mut channels = CHANNELS.get()?.iter();
    channels.position(|channel| channel.as_ref().is_some_and(is_silent))
}

/// Timely says whom it waits for on standard output, which is for data.
fn onto_standard_error<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let send_output_to = |file: BorrowedFd| {
        // SAFETY: both descriptors are open, and no worker has started.
        match unsafe { libc::dup2(file.as_raw_fd(), libc::STDOUT_FILENO) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    };
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    send_output_to(io::stderr().as_fd())?;
    let result = work();
    send_output_to(output.as_fd())?;
    result
}

fn greet(sockets: &mut [Option<TcpStream>], layout: &Layout) -> Result<(), String> {
    let ours = layout.fingerprint.to_le_bytes();
    let mut for_each = |act: &dyn Fn(&mut TcpStream) -> io::Result<()>| {
        for (process, socket) in sockets.iter_mut().enumerate() {
            let Some(socket) = socket else { continue };
            let name = name_of(process, &layout.hosts);
            act(socket).map_err(|error| format!("cannot work with {name}: {error}"))?;
        }
        Ok::<(), String>(())
    };
    for_each(&|socket| {
        let probes = TcpKeepalive::new().with_time(PROBE_EVERY);
        SockRef::from(&*socket).set_tcp_keepalive(&probes.with_interval(PROBE_EVERY))?;
        SockRef::from(&*socket).set_tcp_user_timeout(Some(SILENCE))?;
        socket.write_all(&ours)
    })?;
    for_each(&|socket| {
        let mut theirs = [0; 8];
        socket.read_exact(&mut theirs)?;
        match theirs == ours {
            true => Ok(()),
            false => Err(io::Error::other(
                "it has another query, other arguments or another version of Headwater",
            )),
        }
    })
}
