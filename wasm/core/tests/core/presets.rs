use veilcast_core::Error;
use veilcast_core::preset::{Parameters, Preset, VIDEO};

use crate::reference::pow;

#[test]
fn the_moduli_are_distinct_primes_within_the_security_limits() {
    let mut primes: Vec<_> = VIDEO.key_primes().collect();
    assert!(primes.iter().map(|q| q.ilog2() + 1).sum::<u32>() <= 854);
    assert_eq!((VIDEO.log_degree, VIDEO.wire_prime), (15, 1073479681));
    primes.push(VIDEO.wire_prime);
    for &q in &primes {
        assert!([2, 3, 5, 7, 11, 13].iter().all(|&base| pow(base, q - 1, q) == 1), "{q}");
    }
    primes.sort();
    primes.dedup();
    assert_eq!(primes.len(), 22);
}

#[test]
fn unsafe_parameters_are_refused() {
    let longer = [VIDEO.special, &[786433]].concat().leak();
    for parameters in [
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
