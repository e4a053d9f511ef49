//! Switches a Linux framebuffer device on, and asks it for its size and pixel format.

use std::fs::File;

use ::framebuffer::{Bitfield, FixScreeninfo, Framebuffer, FramebufferError, VarScreeninfo};

use super::geometry::{Bits, Geometry};

/// `FB_ACTIVATE_NOW | FB_ACTIVATE_FORCE`. Unforced, the kernel ignores a mode that it already has.
const ACTIVATE_ANYWAY: u32 = 128;

/// The ioctls of `linux/fb.h`, as a trait so that tests can run without a device.
pub(super) trait Device {
    fn mode(&self) -> Result<VarScreeninfo, FramebufferError>;
    fn set_mode(&self, mode: &VarScreeninfo) -> Result<i32, FramebufferError>;
    fn memory(&self) -> Result<FixScreeninfo, FramebufferError>;
}

impl Device for File {
    fn mode(&self) -> Result<VarScreeninfo, FramebufferError> {
        Framebuffer::get_var_screeninfo(self)
    }

    fn set_mode(&self, mode: &VarScreeninfo) -> Result<i32, FramebufferError> {
        Framebuffer::put_var_screeninfo(self, mode)
    }

    fn memory(&self) -> Result<FixScreeninfo, FramebufferError> {
        Framebuffer::get_fix_screeninfo(self)
    }
}

/// Activates the device, pans it to the start of its memory, and returns its geometry.
///
/// It returns `None` if the file is not a framebuffer device.
pub(super) fn switch_on(device: &impl Device) -> Option<Result<Geometry, String>> {
    let wanted = VarScreeninfo {
        xoffset: 0,
        yoffset: 0,
        activate: ACTIVATE_ANYWAY,
        ..device.mode().ok()?
    };
    // A DRM panel without a console stays dark until this. Others are lit already.
    if let Err(error) = device.set_mode(&wanted) {
        tracing::warn!("the panel may stay dark, since its mode cannot be set: {error}");
    }
    let (mode, memory) = (device.mode().ok()?, device.memory().ok()?);
    let bits = |field: &Bitfield| Bits {
        offset: field.offset,
        length: field.length,
    };
    let [width, height, depth] = [mode.xres, mode.yres, mode.bits_per_pixel].map(|n| n as usize);
    Some(Geometry::new(width, height, depth).and_then(|packed| {
        let colors = [&mode.red, &mode.green, &mode.blue].map(bits);
        packed.laid_out(memory.line_length as usize, colors)
    }))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Two screens of 1366 x 768 with red in the low byte, panned to the second.
    #[derive(Default)]
    struct Panel(RefCell<Vec<String>>);

    impl Device for Panel {
        fn mode(&self) -> Result<VarScreeninfo, FramebufferError> {
            self.0.borrow_mut().push("get".into());
            let [red, green, blue] = [0, 8, 16].map(|offset| Bitfield {
                offset,
                length: 8,
                msb_right: 0,
            });
            Ok(VarScreeninfo {
                xres: 1366,
                yres: 768,
                yres_virtual: 1536,
                yoffset: 768,
                bits_per_pixel: 32,
                red,
                green,
                blue,
                ..VarScreeninfo::default()
            })
        }

        fn set_mode(&self, mode: &VarScreeninfo) -> Result<i32, FramebufferError> {
            let call = format!("put {}+{}, {}", mode.yres, mode.yoffset, mode.activate);
            self.0.borrow_mut().push(call);
            Ok(0)
        }

        fn memory(&self) -> Result<FixScreeninfo, FramebufferError> {
            self.0.borrow_mut().push("get fixed".into());
            Ok(FixScreeninfo {
                line_length: 5504,
                ..FixScreeninfo::default()
            })
        }
    }

    #[test]
    fn a_device_is_switched_on_and_then_gives_its_own_stride_and_colours() {
        let panel = Panel::default();
        let shape = switch_on(&panel).unwrap().unwrap();
        assert_eq!(
            panel.0.take(),
            ["get", "put 768+0, 128", "get", "get fixed"]
        );
        assert_eq!((shape.width, shape.height, shape.stride), (1366, 768, 5504));
        assert_eq!(shape.pixel([0x11, 0x22, 0x33]), 0xff33_2211);
    }

    #[test]
    fn a_plain_file_is_no_device() {
        assert_eq!(switch_on(&tempfile::tempfile().unwrap()), None);
    }
}
