//! The thread that feeds the GPU. Jobs that arrive while it is busy share the next batch.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Result;
use veilcast_kernels::limbs::{Buffer, Device, Input, Job, Output, Running};

use super::Gpu;
use crate::backend::{Limbs, Task};

/// One batch runs while the next is recorded. More would only make the batches smaller.
const UNDER_WAY: usize = 2;
/// Past this, a batch is no quicker for each job, and its first job waits longer.
const LARGEST_BATCH: usize = 8;
const POLL: Duration = Duration::from_micros(100);

pub type Answer = Sender<Vec<Limbs<Buffer>>>;
pub type Request = (Task<Gpu>, Answer);

/// Runs until the last sender of requests is gone.
pub fn feed(device: &Device, requests: &Receiver<Request>) -> Result<()> {
    let mut waiting = VecDeque::new();
    let mut under_way: VecDeque<(Running, Vec<Answer>)> = VecDeque::new();
    loop {
        let patience = if under_way.is_empty() { Duration::MAX } else { POLL };
        match requests.recv_timeout(patience) {
            Ok(request) => waiting.extend(std::iter::once(request).chain(requests.try_iter())),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        if let Some((running, _)) = under_way.front()
            && device.is_done(running)?
            && let Some((running, answers)) = under_way.pop_front()
        {
            for (outputs, answer) in running.outputs()?.into_iter().zip(answers) {
                answer.send(outputs.into_iter().map(limbs_of).collect()).ok();
            }
        }
        while under_way.len() < UNDER_WAY && !waiting.is_empty() {
            let (tasks, answers): (Vec<_>, _) = next_batch(&mut waiting).into_iter().unzip();
            let jobs: Vec<_> = tasks.iter().map(job_of).collect();
            under_way.push_back((
                device.submit(&tasks[0].program.loaded, &tasks[0].keys, &jobs)?,
                answers,
            ));
        }
    }
}

/// The oldest request, with others for the same program and keys.
fn next_batch(waiting: &mut VecDeque<Request>) -> Vec<Request> {
    let (program, keys) = (waiting[0].0.program.clone(), waiting[0].0.keys.clone());
    let mut room = LARGEST_BATCH.min(program.loaded.capacity);
    let (batch, rest): (Vec<_>, Vec<_>) = waiting.drain(..).partition(|(task, _)| {
        let joins =
            room > 0 && Arc::ptr_eq(&task.program, &program) && Arc::ptr_eq(&task.keys, &keys);
        room -= usize::from(joins);
        joins
    });
    *waiting = rest.into();
    batch
}

fn job_of(Task { program, inputs, keep, .. }: &Task<Gpu>) -> Job<'_> {
    let inputs = inputs.iter().map(|limbs| match limbs {
        Limbs::Words(words) => Input::Words(words),
        Limbs::Kept(buffer) => Input::Kept(buffer),
    });
    let inputs = program.inputs.iter().cloned().zip(inputs).collect();
    Job { inputs, outputs: &program.outputs, keep: *keep }
}

fn limbs_of(output: Output) -> Limbs<Buffer> {
    match output {
        Output::Words(words) => Limbs::Words(words),
        Output::Kept(buffer) => Limbs::Kept(buffer.into()),
    }
}
