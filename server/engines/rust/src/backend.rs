//! What the CPU and the GPU each supply.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use crate::circuit::Circuit;

/// Limbs, end to end.
pub enum Limbs<Kept> {
    Words(Vec<u64>),
    /// In the backend's own memory.
    Kept(Arc<Kept>),
}

pub enum Progress<Outputs> {
    /// The share of the job that is done.
    Running(f64),
    Done(Outputs),
}

/// The time that one kind of step took in a job, summed over threads.
#[derive(serde::Serialize)]
pub struct Share {
    pub part: &'static str,
    pub steps: u64,
    pub ms: f64,
}

pub struct Task<B: Backend> {
    pub program: Arc<B::Program>,
    pub keys: Arc<Vec<B::Key>>,
    /// One for each of the circuit's inputs.
    pub inputs: Vec<Limbs<B::Kept>>,
    /// Whether the outputs stay in the backend's memory.
    pub keep: bool,
}

pub trait Backend: Sized + Send + Sync + 'static {
    type Program: Send + Sync;
    type Key: Send + Sync;
    type Kept: Send + Sync;
    type Job: Send;

    fn program(&self, circuit: Circuit) -> Result<Self::Program>;

    /// From its limbs, end to end.
    fn key(&self, words: Vec<u64>) -> Result<Self::Key>;

    fn begin(&self, task: Task<Self>) -> Self::Job;

    /// Works until about the deadline. Many threads may do so at once, each on its own job.
    fn advance(
        &self,
        job: &mut Self::Job,
        deadline: Instant,
    ) -> Result<Progress<Vec<Limbs<Self::Kept>>>>;

    /// Empty if the backend cannot time its steps.
    fn profile(_job: &Self::Job) -> Vec<Share> {
        Vec::new()
    }
}
