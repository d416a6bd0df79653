//! TTML's time expressions, and the two ways in which files count them.

use roxmltree::Node;

use crate::Error;
use crate::text::{parse_time, split_while};

/// The standard's default, in frames a second.
const DEFAULT_FRAME_RATE: f64 = 30.0;

/// The value of an attribute, in whichever namespace it is.
pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

/// When an element is active, in seconds from the start of the song.
#[derive(Clone, Copy, Default)]
pub struct Interval {
    pub start: f64,
    pub end: Option<f64>,
}

/// How one document counts time.
pub struct Clock {
    frame_rate: f64,
    tick_rate: f64,
    /// Whether times count from the start of the song, and not from the start of the parent.
    is_absolute: bool,
}

impl Clock {
    pub fn of(root: Node) -> Self {
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|&number| number > 0.0);
        let ratio =
            |text: &str| text.split_once(' ').and_then(|(over, under)| Some(number(over)? / number(under)?));
        let frame_rate = attribute(root, "frameRate").and_then(number);
        let multiplier = attribute(root, "frameRateMultiplier").and_then(ratio).unwrap_or(1.0);
        let mut clock = Self {
            frame_rate: frame_rate.unwrap_or(DEFAULT_FRAME_RATE) * multiplier,
            tick_rate: attribute(root, "tickRate").and_then(number).or(frame_rate).unwrap_or(1.0),
            is_absolute: false,
        };
        clock.is_absolute = clock.seems_absolute(root);
        clock
    }

    /// A first child begins with its parent or soon after, so its `begin` is near either the parent's or zero.
    fn seems_absolute(&self, root: Node) -> bool {
        let begin = |node: Node| self.parse(node.attribute("begin")?);
        let mut votes = 0;
        for parent in root.descendants() {
            let Some(parent_begin) = begin(parent).filter(|&seconds| seconds > 0.0) else { continue };
            if let Some(child_begin) = parent.children().find_map(begin) {
                votes += if 2.0 * child_begin > parent_begin { 1 } else { -1 };
            }
        }
        votes > 0
    }

    /// Reads `00:01:03.5`, `00:01:03:15` with frames, or a number with an optional unit.
    fn parse(&self, text: &str) -> Option<f64> {
        if text.matches(':').count() == 3 {
            let (clock, frames) = text.rsplit_once(':')?;
            return Some(parse_time(clock)? + parse_time(frames)? / self.frame_rate);
        }
        let (amount, unit) = split_while(text.trim(), |letter| !letter.is_ascii_alphabetic());
        let amount = parse_time(amount)?;
        match unit {
            "" | "s" => Some(amount),
            "ms" => Some(amount / 1000.0),
            "m" => Some(amount * 60.0),
            "h" => Some(amount * 3600.0),
            "f" => Some(amount / self.frame_rate),
            "t" => Some(amount / self.tick_rate),
            _ => None,
        }
    }

    fn time(&self, node: Node, name: &str) -> Result<Option<f64>, Error> {
        let Some(text) = node.attribute(name) else { return Ok(None) };
        let error =
            || Error::Syntax { line: line_number(node), expected: "a time such as 00:01:03.500 or 63.5s" };
        self.parse(text).map(Some).ok_or_else(error)
    }

    /// The element's own interval, or `None` if it has no times.
    pub fn interval(&self, node: Node, parent: Interval) -> Result<Option<Interval>, Error> {
        let origin = if self.is_absolute { 0.0 } else { parent.start };
        let begin = self.time(node, "begin")?.map(|seconds| origin + seconds);
        let start = begin.unwrap_or(parent.start);
        let stated_end = self.time(node, "end")?.map(|seconds| origin + seconds);
        let end = stated_end.or(self.time(node, "dur")?.map(|seconds| start + seconds));
        Ok((begin.is_some() || end.is_some()).then_some(Interval { start, end }))
    }
}

pub fn line_number(node: Node) -> usize {
    node.document().text_pos_at(node.range().start).row as usize
}
