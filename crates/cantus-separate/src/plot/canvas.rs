//! An RGB image to draw pixels and text on.

use font8x8::legacy::BASIC_LEGACY;

pub type Colour = [u8; 3];

const WHITE: Colour = [255; 3];
const BLACK: Colour = [0; 3];
/// The width and height of a letter in pixels.
const GLYPH_SIZE: usize = 8;

pub struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<Colour>,
}

impl Canvas {
    pub fn white(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![WHITE; width * height] }
    }

    /// Colours a pixel, unless it lies outside the image. `y` runs downwards.
    pub fn set(&mut self, x: usize, y: usize, colour: Colour) {
        if x < self.width && y < self.height {
            self.pixels[y * self.width + x] = colour;
        }
    }

    /// Writes ASCII text in black.
    pub fn write(&mut self, left: usize, top: usize, text: &str) {
        let glyphs = text.bytes().filter_map(|letter| BASIC_LEGACY.get(usize::from(letter)));
        for (index, glyph) in glyphs.enumerate() {
            for (row, bits) in glyph.iter().enumerate() {
                for column in 0..GLYPH_SIZE {
                    if bits & (1 << column) != 0 {
                        self.set(left + index * GLYPH_SIZE + column, top + row, BLACK);
                    }
                }
            }
        }
    }

    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
