//! Answers the calls of `server/engines/worker.ts`, on standard input and output.
//!
//! Calls take effect in order, but each `run` then goes on in a thread of its own, and is answered
//! when it is done. Any error ends the process.

use std::collections::HashMap;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};
use veilcast_core::preset::Preset;

use crate::backend::{Backend, Progress, Share};
use crate::engine::{Data, Engine, Job, Program};
use crate::program::Operation;
use crate::ring::Ring;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Call<'a> {
    Start { preset: &'a str },
    Program { id: u64, operations: Vec<Operation> },
    Key { id: u64, pieces: Vec<&'a Bytes> },
    Free { id: u64 },
    Run(Run),
}

#[derive(Deserialize)]
struct Run {
    job: u64,
    /// Given only with a job's first slice.
    begin: Option<Begin>,
    ms: f64,
}

#[derive(Deserialize)]
struct Begin {
    program: u64,
    keys: u64,
    inputs: Vec<Input>,
    keep: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Input {
    Kept { job: u64, output: usize },
    Bytes(ByteBuf),
}

#[derive(Serialize)]
struct Slice {
    done: f64,
    ms: f64,
    /// A kept output has no bytes.
    outputs: Option<Vec<ByteBuf>>,
    profile: Vec<Share>,
}

enum Held<B: Backend> {
    Program(Arc<Program<B>>),
    Keys(Arc<Vec<B::Key>>),
    Job(Job<B>),
    Outputs(Vec<Arc<B::Kept>>),
}

type Opener<B> = Box<dyn FnOnce(&Engine<B>) -> Result<Job<B>> + Send>;

struct Worker<B: Backend> {
    preset: &'static Preset,
    engine: Engine<B>,
    answers: Mutex<Box<dyn Write + Send>>,
    /// By the numbers that the server gave them.
    held: Mutex<HashMap<u64, Held<B>>>,
}

/// Serves until the input ends.
pub fn serve<B: Backend>(
    answers: impl Write + Send + 'static,
    open: impl FnOnce(Arc<Ring>) -> Result<B>,
) -> Result<()> {
    // Ctrl-C reaches the whole process group; the server decides when its workers stop.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
    let (mut calls, mut body) = (BufReader::new(io::stdin()), Vec::new());
    let Some((number, call)) = next(&mut calls, &mut body)? else { return Ok(()) };
    let Call::Start { preset } = call else { bail!("the first call must be `start`") };
    let preset = Preset::named(preset)?;
    let ring = Arc::new(Ring::new(preset.into())?);
    let engine = Engine::new(ring.clone(), open(ring)?);
    let worker = Arc::new(Worker {
        preset,
        engine,
        answers: Mutex::new(Box::new(answers)),
        held: Mutex::default(),
    });
    worker.answer(number, ())?;
    while let Some((number, call)) = next(&mut calls, &mut body)? {
        worker.handle(number, call)?;
    }
    Ok(())
}

/// Reports an error, and ends the process.
pub fn fail(error: &anyhow::Error) -> ! {
    eprintln!("veilcast-engine: {error:#}");
    std::process::exit(1)
}

impl<B: Backend> Worker<B> {
    fn handle(self: &Arc<Self>, number: u64, call: Call) -> Result<()> {
        match call {
            Call::Start { .. } => bail!("the worker has started already"),
            Call::Run(run) => return self.run(number, run),
            Call::Program { id, operations } => {
                self.hold(id, Held::Program(self.engine.program(&operations)?.into()));
            }
            Call::Key { id, pieces } => {
                let mut keys = match self.take(id) {
                    Some(Held::Keys(keys)) => {
                        Arc::into_inner(keys).context("the keys are in use")?
                    }
                    _ => Vec::new(),
                };
                let pieces: Vec<_> = pieces.into_iter().map(|piece| &piece[..]).collect();
                keys.push(self.engine.key_from(self.preset, keys.len(), &pieces)?);
                self.hold(id, Held::Keys(keys.into()));
            }
            Call::Free { id } => drop(self.take(id)),
        }
        self.answer(number, ())
    }

    /// Takes hold of all that the job needs now, since a later call may free it.
    fn run(self: &Arc<Self>, number: u64, run: Run) -> Result<()> {
        let Run { job: id, begin, ms } = run;
        let (start, worker) = (Instant::now(), self.clone());
        let job: Opener<B> = match begin {
            None => {
                let Some(Held::Job(job)) = self.take(id) else { bail!("there is no job {id}") };
                Box::new(|_| Ok(job))
            }
            Some(Begin { program, keys, inputs, keep }) => {
                let held = self.held.lock().expect("unpoisoned");
                let (Some(Held::Program(program)), Some(Held::Keys(keys))) =
                    (held.get(&program), held.get(&keys))
                else {
                    bail!("job {id} has no program or no keys");
                };
                let (program, keys) = (program.clone(), keys.clone());
                let inputs = inputs.into_iter().map(|input| data(&held, input));
                let inputs = inputs.collect::<Result<Vec<_>>>()?;
                Box::new(move |engine| engine.begin(&program, keys, &inputs, keep))
            }
        };
        std::thread::spawn(move || {
            let slice = job(&worker.engine).and_then(|job| worker.slice(id, job, start, ms));
            slice
                .and_then(|slice| worker.answer(number, slice))
                .unwrap_or_else(|error| fail(&error));
        });
        Ok(())
    }

    fn slice(&self, id: u64, mut job: Job<B>, start: Instant, ms: f64) -> Result<Slice> {
        let progress = self.engine.advance(&mut job, start + Duration::from_secs_f64(ms / 1e3))?;
        let ms = 1e3 * start.elapsed().as_secs_f64();
        let outputs = match progress {
            Progress::Running(done) => {
                self.hold(id, Held::Job(job));
                return Ok(Slice { done, ms, outputs: None, profile: Vec::new() });
            }
            Progress::Done(outputs) => outputs,
        };
        let mut kept = Vec::new();
        let bytes = outputs.into_iter().map(|output| match output {
            Data::Bytes(bytes) => bytes.into(),
            Data::Kept(limbs) => {
                kept.push(limbs);
                ByteBuf::new()
            }
        });
        let outputs = Some(bytes.collect());
        self.hold(id, Held::Outputs(kept));
        Ok(Slice { done: 1.0, ms, outputs, profile: job.profile() })
    }

    fn answer(&self, number: u64, result: impl Serialize) -> Result<()> {
        let body = rmp_serde::to_vec_named(&(number, result))?;
        let mut answers = self.answers.lock().expect("unpoisoned");
        answers.write_all(&(body.len() as u32).to_le_bytes())?;
        Ok(answers.write_all(&body)?)
    }

    fn hold(&self, id: u64, thing: Held<B>) {
        self.held.lock().expect("unpoisoned").insert(id, thing);
    }

    fn take(&self, id: u64) -> Option<Held<B>> {
        self.held.lock().expect("unpoisoned").remove(&id)
    }
}

fn data<B: Backend>(held: &HashMap<u64, Held<B>>, input: Input) -> Result<Data<B::Kept>> {
    match input {
        Input::Bytes(bytes) => Ok(Data::Bytes(bytes.into_vec())),
        Input::Kept { job, output } => match held.get(&job) {
            Some(Held::Outputs(kept)) if output < kept.len() => {
                Ok(Data::Kept(kept[output].clone()))
            }
            _ => bail!("job {job} kept no output {output}"),
        },
    }
}

fn next<'a>(calls: &mut impl Read, body: &'a mut Vec<u8>) -> Result<Option<(u64, Call<'a>)>> {
    let mut length = [0; 4];
    let read = calls.read_exact(&mut length).and_then(|()| {
        body.resize(u32::from_le_bytes(length) as usize, 0);
        calls.read_exact(body)
    });
    match read {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
        read => Ok(Some(read.map(|()| rmp_serde::from_slice(body))??)),
    }
}
