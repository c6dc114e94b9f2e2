//! Vulkan's format names, as hardware formats with a swizzle.

use serde::Deserialize;
use wavec_sim::{Number, TexelFormat};

/// The values of a descriptor's DST_SEL fields.
const SELECT_ONE: u32 = 1;
const SELECT_FIRST_CHANNEL: u32 = 4;

#[derive(Deserialize, Clone, Copy, PartialEq, Debug)]
#[serde(try_from = "String")]
pub(crate) struct Format {
    /// The FORMAT field.
    pub code: u32,
    /// The four DST_SEL fields.
    pub swizzle: u32,
    pub bytes: u32,
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        parse(&name).ok_or_else(|| format!("{name:?} is not a supported format"))
    }
}

/// A name lists channels in memory order, or from the most significant bit if it ends in `PACKn`.
fn parse(name: &str) -> Option<Format> {
    let (layout, number, packed) = match name.split('_').collect::<Vec<_>>()[..] {
        [layout, number] => (layout, number, false),
        [layout, number, "PACK8" | "PACK16" | "PACK32"] => (layout, number, true),
        _ => return None,
    };
    let number = match number {
        "UNORM" => Number::Unorm,
        "SNORM" => Number::Snorm,
        "USCALED" => Number::Uscaled,
        "SSCALED" => Number::Sscaled,
        "UINT" => Number::Uint,
        "SINT" => Number::Sint,
        "SFLOAT" | "UFLOAT" => Number::Float,
        "SRGB" => Number::Srgb,
        _ => return None,
    };
    let letters = ['R', 'G', 'B', 'A', 'D'];
    let widths = layout.strip_prefix(letters)?.split(letters).map(|digits| digits.parse().ok());
    let mut channels: Vec<(&str, u8)> =
        layout.matches(letters).zip(widths).map(|(letter, width)| Some((letter, width?))).collect::<Option<_>>()?;
    if packed {
        channels.reverse();
    }
    let mut widths: Vec<_> = channels.iter().map(|&(_, width)| width).collect();
    widths.resize(widths.len().max(4), 0);
    let format = TexelFormat { widths: widths.try_into().ok()?, number };

    let select = |wanted: &str| match channels.iter().position(|&(letter, _)| wanted.contains(letter)) {
        Some(channel) => SELECT_FIRST_CHANNEL + channel as u32,
        None => SELECT_ONE * u32::from(wanted == "A"),
    };
    let swizzle = ["A", "B", "G", "RD"].into_iter().fold(0, |fields, wanted| fields << 3 | select(wanted));
    Some(Format { code: format.code()?, swizzle, bytes: format.bytes() as u32 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_code_swizzle_and_size() {
        for (name, code, swizzle, bytes) in [
            ("R8G8B8A8_UNORM", 42, 0o7654, 4),
            ("B8G8R8A8_SRGB", 66, 0o7456, 4),
            ("R32G32_SINT", 49, 0o1054, 8),
            ("A2B10G10R10_UINT_PACK32", 40, 0o7654, 4),
            ("B10G11R11_UFLOAT_PACK32", 30, 0o1654, 4),
            ("R5G6B5_UNORM_PACK16", 68, 0o1456, 2),
            ("D16_UNORM", 7, 0o1004, 2),
        ] {
            assert_eq!(parse(name), Some(Format { code, swizzle, bytes }), "{name}");
        }
    }

    #[test]
    fn other_names_are_refused() {
        for name in ["", "R8", "R8G8B8_UNORM", "BC1_RGB_UNORM_BLOCK", "R8G8B8A8R8_UINT", "R_UINT", "R32_UNORM"] {
            assert_eq!(parse(name), None, "{name}");
        }
    }
}
