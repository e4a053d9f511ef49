//! The shape of a framebuffer: from the kernel for a device, from a flag for a plain file.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use blockgauge_gauges::frame::{HEIGHT, WIDTH};

/// Beyond any real display, and small enough that no size overflows.
const LONGEST_SIDE: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub width: usize,
    pub height: usize,
    /// 2 for RGB565, 4 for XRGB8888.
    pub pixel_bytes: usize,
    /// Bytes from one line to the next.
    pub stride: usize,
}

impl Geometry {
    fn new(width: usize, height: usize, bits: usize) -> Result<Self, String> {
        if width < WIDTH || height < HEIGHT {
            let hint = if height >= WIDTH && width >= HEIGHT {
                "Turn it to landscape"
            } else {
                "Use a larger panel"
            };
            return Err(format!(
                "a panel of {width} x {height} is too small for the {WIDTH} x {HEIGHT} screen. {hint}"
            ));
        }
        if width.max(height) > LONGEST_SIDE {
            return Err(format!(
                "a panel of {width} x {height} is over {LONGEST_SIDE} pixels a side"
            ));
        }
        if bits != 16 && bits != 32 {
            return Err(format!(
                "{bits} bits a pixel cannot be drawn. Set 16 or 32, as with `fbset -depth 16`"
            ));
        }
        Ok(Self {
            width,
            height,
            pixel_bytes: bits / 8,
            stride: width * bits / 8,
        })
    }

    /// Asks Linux about a device such as `/dev/fb1`, or a link to one.
    pub fn of_device(device: &Path) -> Result<Self, String> {
        let real = device.canonicalize().map_err(|error| {
            format!(
                "{} cannot be opened: {error}. `ls /dev/fb*` lists the framebuffers",
                device.display()
            )
        })?;
        let folder = real
            .strip_prefix("/dev")
            .map(|name| Path::new("/sys/class/graphics").join(name));
        match folder.ok().and_then(|folder| Self::from_sysfs(&folder)) {
            Some(geometry) => geometry.map_err(|cause| format!("{}: {cause}", device.display())),
            None => Err(format!(
                "{} is not a framebuffer device. For a plain file add --fb-mode 320x240x16",
                device.display()
            )),
        }
    }

    fn from_sysfs(folder: &Path) -> Option<Result<Self, String>> {
        let numbers = |name: &str| -> Vec<usize> {
            let text = fs::read_to_string(folder.join(name)).unwrap_or_default();
            text.split(|c: char| !c.is_ascii_digit())
                .filter_map(|digits| digits.parse().ok())
                .collect()
        };
        let &[mut width, mut height] = numbers("virtual_size").first_chunk()?;
        // The virtual size can hold several screens. A mode, such as `U:320x240p-0`, is what shows.
        if let Some(&[shown_width, shown_height]) =
            [numbers("mode"), numbers("modes")].concat().first_chunk()
        {
            (width, height) = (width.min(shown_width), height.min(shown_height));
        }
        let (bits, stride) = (
            *numbers("bits_per_pixel").first()?,
            *numbers("stride").first()?,
        );
        Some(Self::new(width, height, bits).map(|packed| Self {
            stride: stride.max(packed.stride),
            ..packed
        }))
    }

    /// The largest whole enlargement that fits.
    pub fn scale(&self) -> usize {
        (self.width / WIDTH).min(self.height / HEIGHT)
    }
}

impl FromStr for Geometry {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<usize>, _> = text
            .split(['x', 'X', '×'])
            .map(|part| part.trim().parse())
            .collect();
        match numbers.as_deref() {
            Ok(&[width, height, bits]) => Self::new(width, height, bits),
            _ => Err("write WIDTHxHEIGHTxBITS, as in 320x240x16".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(files: &[(&str, &str)]) -> Option<Result<Geometry, String>> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Geometry::from_sysfs(folder.path())
    }

    #[test]
    fn a_device_has_its_own_stride_and_shows_one_screen_of_several() {
        let files = [
            ("virtual_size", "1366,1536\n"),
            ("mode", ""),
            ("modes", "U:1366x768p-0\n"),
            ("bits_per_pixel", "32\n"),
            ("stride", "5504\n"),
        ];
        assert_eq!(
            device(&files),
            Some(Ok(Geometry {
                width: 1366,
                height: 768,
                pixel_bytes: 4,
                stride: 5504
            }))
        );
        assert_eq!(device(&files[1..]), None);
    }

    #[test]
    fn a_refusal_names_the_cause_and_the_mend() {
        let refusal = |text: &str| text.parse::<Geometry>().unwrap_err();
        assert_eq!(
            refusal("240x320x16"),
            "a panel of 240 x 320 is too small for the 320 x 200 screen. Turn it to landscape"
        );
        assert!(refusal("320x199x16").ends_with("Use a larger panel"));
        assert!(refusal("320x240x24").starts_with("24 bits a pixel"));
        assert!(refusal("99999999999x240x16").contains("over 16384"));
        assert!(refusal("320x240").starts_with("write WIDTH"));
    }
}
