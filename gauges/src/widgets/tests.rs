use super::*;
use crate::frame::Frame;

#[test]
fn large_digits_leave_codes_for_the_rest() {
    extern crate std;
    for size in DigitSize::ALL {
        let mut frame = Frame::EMPTY;
        let mut kit = Kit::install(&mut frame.charset, 127, Thickness::Solid);
        LargeFont::new(size).install(&mut frame, &mut kit).unwrap();
        std::println!("{size:?} {}", kit.reserve(0).unwrap() - 127);
    }
}
