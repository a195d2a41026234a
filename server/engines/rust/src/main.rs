//! The worker process of the `native` and `gpu` engines.

use std::io::{Write, stderr};

use anyhow::{Result, anyhow, bail};
use filedescriptor::{FileDescriptor, StdioDescriptor};
use veilcast_engine::cpu::{Cpu, Path};
use veilcast_engine::gpu::{Adapter, Gpu};
use veilcast_engine::worker::{fail, serve};

const USAGE: &str = "usage: veilcast-engine native | gpu | paths | adapter";

fn main() {
    // A thread that ended alone would leave its call unanswered.
    std::panic::set_hook(Box::new(|panic| fail(&anyhow!("{panic}"))));
    #[cfg(unix)]
    std::thread::spawn(die_with_parent);
    let args: Vec<_> = std::env::args().skip(1).collect();
    run(&args.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_else(|error| fail(&error));
}

/// The end of its input tells a worker the same, but not one that is stuck in a call.
#[cfg(unix)]
fn die_with_parent() {
    use std::os::unix::process::parent_id;
    let parent = parent_id();
    while parent_id() == parent {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    std::process::exit(1);
}

fn run(args: &[&str]) -> Result<()> {
    // Whatever a graphics driver prints must not fall among the answers.
    let mut out = FileDescriptor::redirect_stdio(&stderr(), StdioDescriptor::Stdout)?;
    let adapter = || pollster::block_on(Adapter::find());
    match args {
        ["native"] => serve(out, |ring| Ok(Cpu::new(ring, Path::available()[0])))?,
        ["gpu"] => serve(out, |ring| Gpu::new(&ring, &adapter()?))?,
        ["paths"] => {
            Path::available().iter().try_for_each(|path| writeln!(out, "{}", path.name()))?
        }
        ["adapter"] => {
            if let Ok(found) = adapter() {
                writeln!(out, "{}\n{}", found.kind(), found.name())?;
            }
        }
        _ => bail!(USAGE),
    }
    Ok(())
}
