//! A camera that encrypts every frame. It has no allocator, so any use of a heap fails to link.
#![no_std]
#![no_main]

mod board;

use core::convert::Infallible;

use board::*;
use veilcast_core::Result;
use veilcast_core::deflation::{Lane, LeanEncryptor, Plain, arcsine_table};
use veilcast_core::preset::VIDEO;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::PublicKey;
use zeroize::Zeroizing;

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    let Err(_) = run();
    halt()
}

fn run() -> Result<Infallible> {
    let mut entropy = Zeroizing::new([[0; 32]; 2]);
    entropy.iter_mut().for_each(|seed| board_random(seed));
    let secret = board_secret_key().map(|seed| SecretKey::new(&VIDEO, seed));
    let mut encryptor = match &secret {
        Some(key) => LeanEncryptor::with_secret_key(key, Lane::Boot, &entropy)?,
        None => {
            let key = PublicKey::parse(board_public_key())?;
            LeanEncryptor::with_public_key(key, Lane::Boot, &entropy[1])?
        }
    };

    let table = arcsine_table();
    let mut frame = [0; size_of::<Frame>()];
    let mut words = [0u32; 1 << 15];
    loop {
        board_capture(&mut frame);
        encryptor.encrypt(Plain::Samples(&frame, &table), [12, 16], &mut words, &mut Radio)?;
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    halt()
}

fn halt() -> ! {
    loop {
        core::hint::spin_loop();
    }
}
