//! A bad program or input gives an error that names it.

use bytemuck::cast_slice;
use veilcast_core::preset::VIDEO;
use veilcast_engine::cpu::Path;
use veilcast_engine::program::Action;

use crate::support::*;

#[test]
fn bad_programs_and_inputs() {
    let ring = ring(&VIDEO, 2048, 1);
    let bench = cpu(&ring, Path::Portable);
    let zeros = vec![0; 8 * ring.degree];
    let error = |last, input: &[u8]| {
        let program = [operation(Action::Raise { input: 0 }, 2, &[]), last];
        format!("{:#}", bench.run(&program, &[input.into()]).unwrap_err())
    };
    for (action, limbs, args, wanted) in [
        (Action::Add, 2, &[0, 1][..], "register 1 holds no ciphertext"),
        (Action::Add, 2, &[0], "it has the wrong number of arguments"),
        (Action::Add, 1, &[0, 0], "register 0 has other limbs"),
        (Action::Dot, 2, &[0, 0], "register 0 holds no plaintext"),
        (Action::Drop, 2, &[0], "it has no limbs to drop"),
        (Action::Export, 2, &[0], "only one limb can be exported"),
        (Action::Rescale, 0, &[0], "its limbs are out of range"),
        (Action::Switch { key: 1 }, 2, &[0], "there is no key 1"),
        (constant(&[1.0; 6]), 2, &[], "a plaintext's period does not divide the slots"),
        (constant(&[f64::NAN; 2]), 2, &[], "a plaintext is not finite"),
    ] {
        assert_eq!(error(operation(action, limbs, args), &zeros), format!("operation 1: {wanted}"));
    }
    let store = || operation(Action::Store, 2, &[0]);
    assert_eq!(error(store(), &zeros[8..]), "input 0: it has the wrong length");
    assert_eq!(error(store(), cast_slice(&[i64::MIN; 2048])), "input 0: it is too large");
    assert_eq!(
        error(operation(Action::Load { input: 1 }, 2, &[]), &zeros),
        "input 1: it is missing"
    );
}
