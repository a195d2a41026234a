//! The backends against schoolbook arithmetic and against each other. What ciphertexts decrypt to
//! is checked against OpenFHE, in `server/engines/operations.openfhe.test.ts`.

mod agreement;
mod arithmetic;
mod refusals;
mod support;
