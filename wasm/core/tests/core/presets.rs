use std::collections::HashSet;

use veilcast_core::Error;
use veilcast_core::preset::{DEEP, Parameters, Preset, VIDEO};
use veilcast_core::rlwe::KeyPlace;

use crate::reference::pow;

/// Miller–Rabin, with bases that leave no doubt below 2^64.
fn is_prime(n: u64) -> bool {
    let twos = (n - 1).trailing_zeros();
    [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37].into_iter().all(|base| {
        pow(base, (n - 1) >> twos, n) == 1
            || (1..=twos).any(|halvings| pow(base, (n - 1) >> halvings, n) == n - 1)
    })
}

fn bits(primes: impl Iterator<Item = u64>) -> u32 {
    primes.map(|q| q.ilog2() + 1).sum()
}

#[test]
fn the_moduli_are_distinct_primes_that_suit_the_ring() {
    for preset in [&VIDEO, &DEEP] {
        for q in preset.key_primes().chain([preset.wire_prime]) {
            assert!(is_prime(q) && q % (2 * preset.degree() as u64) == 1, "{q}");
        }
        let distinct: HashSet<_> = preset.key_primes().collect();
        assert_eq!(distinct.len(), preset.key_primes().count());
    }
}

#[test]
fn every_modulus_is_within_the_limit_of_its_secret() {
    for (preset, log_degree, main_limit, sparse_limit) in
        [(&VIDEO, 15, 854, 164), (&DEEP, 16, 1714, 349)]
    {
        let shape = (preset.log_degree, preset.main_weight, preset.sparse_weight);
        assert_eq!(shape, (log_degree, 1024, 32));
        // From the pieces that a client sends. The tenth key is the one under the sparse secret.
        let places = (0..KeyPlace::count(preset)).map(|at| KeyPlace::of(preset, at).unwrap());
        for key in 0..10 {
            let primes: HashSet<_> =
                places.clone().filter(|place| place.key == key).map(|place| place.prime).collect();
            let limit = if key == 9 { sparse_limit } else { main_limit };
            assert!((1..=limit).contains(&bits(primes.into_iter())), "{} key {key}", preset.name);
        }
        assert!(preset.wire_prime.ilog2() < sparse_limit);
    }
}

#[test]
fn unsafe_parameters_are_refused() {
    let longer = [VIDEO.special, &[786433]].concat().leak();
    let one_bit_over = [DEEP.special, &[DEEP.chain[2], DEEP.special[0], DEEP.special[0]]].concat();
    assert_eq!(bits(DEEP.chain.iter().chain(&one_bit_over).copied()), 1715);
    for parameters in [
        Parameters { special: one_bit_over.leak(), ..*DEEP },
        Parameters { log_degree: 15, ..*DEEP },
        Parameters { special: longer, ..*VIDEO },
        Parameters { log_degree: 14, ..*VIDEO },
        Parameters { sparse_weight: 31, ..*VIDEO },
        Parameters { main_weight: 512, ..*VIDEO },
        Parameters { wire_prime: 12289, ..*VIDEO },
        Parameters { digits: 3, ..*VIDEO },
    ] {
        assert!(matches!(Preset::new(parameters), Err(Error::Range(_))), "{parameters:?}");
    }
    assert_eq!(Preset::named("tiny").unwrap_err(), Error::Preset);
}
