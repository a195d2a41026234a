//! The choice of word, which a preset's wire prime makes at run time.

/// One thing or the other, by the size of its words.
pub(crate) enum Words<Narrow, Wide> {
    Narrow(Box<Narrow>),
    Wide(Box<Wide>),
}

/// Builds `$value` on the words that the preset needs.
macro_rules! for_preset {
    ($preset:expr, $value:expr) => {
        if $preset.is_wide() { Words::Wide($value) } else { Words::Narrow($value) }
    };
}

macro_rules! on_either {
    ($words:expr, $inner:ident => $body:expr) => {
        match $words {
            Words::Narrow($inner) => $body,
            Words::Wide($inner) => $body,
        }
    };
}

pub(crate) use {for_preset, on_either};
