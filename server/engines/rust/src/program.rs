//! The operations of `server/planner/program.ts`, which says what each means.

use serde::Deserialize;
use serde_bytes::ByteBuf;

#[derive(Deserialize, Clone)]
pub struct Operation {
    #[serde(flatten)]
    pub action: Action,
    pub limbs: usize,
    pub args: Vec<usize>,
}

#[derive(Deserialize, Clone)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum Action {
    Raise { input: usize },
    Load { input: usize },
    Encode { input: usize },
    Constant { values: ByteBuf },
    Dot,
    Add,
    Subtract,
    AddPlain,
    Multiply { key: usize },
    Switch { key: usize },
    Rescale,
    Drop,
    Store,
    Export,
}
