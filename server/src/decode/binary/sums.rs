//! The checksums that are not CRCs.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sum {
    pub name: &'static str,
    pub bits: u8,
    method: Method,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Add,
    /// The two's complement of the sum.
    Negate,
    /// The ones' complement of the sum.
    Invert,
    Xor,
    /// The running sum in the low byte and the sum of those in the high byte, each by this modulus.
    Fletcher(u64),
}

pub const SUMS: [Sum; 9] = [
    Sum::new("sum8", 8, Method::Add),
    Sum::new("sum8-negated", 8, Method::Negate),
    Sum::new("sum8-inverted", 8, Method::Invert),
    Sum::new("sum16", 16, Method::Add),
    Sum::new("sum16-negated", 16, Method::Negate),
    Sum::new("sum16-inverted", 16, Method::Invert),
    Sum::new("xor8", 8, Method::Xor),
    // The name that u-blox gives the variant in its UBX protocol.
    Sum::new("fletcher8", 16, Method::Fletcher(256)),
    Sum::new("fletcher16", 16, Method::Fletcher(255)),
];

impl Sum {
    const fn new(name: &'static str, bits: u8, method: Method) -> Self {
        Self { name, bits, method }
    }

    #[inline]
    pub fn of(self, bytes: &[u8]) -> u64 {
        let add = || {
            bytes
                .iter()
                .fold(0_u16, |sum, &byte| sum.wrapping_add(byte.into()))
        };
        let sum = match self.method {
            Method::Add => add(),
            Method::Negate => add().wrapping_neg(),
            Method::Invert => !add(),
            Method::Xor => bytes.iter().fold(0_u8, |sum, byte| sum ^ byte).into(),
            Method::Fletcher(modulus) => {
                // A frame is far too short to overflow these.
                let (low, high) = bytes.iter().fold((0_u64, 0_u64), |(low, high), &byte| {
                    let low = low + u64::from(byte);
                    (low, high + low)
                });
                (((high % modulus) << 8) | (low % modulus)) as u16
            }
        };
        (sum & (u16::MAX >> (16 - self.bits))).into()
    }
}
