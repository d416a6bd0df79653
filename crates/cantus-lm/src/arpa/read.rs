use std::iter::Peekable;

use foldhash::HashMap;

use crate::error::{ArpaProblem, Error};
use crate::gram::{Gram, Key, LOG10_ZERO, MAX_ABS_LOG10, MAX_ORDER, ROOT};
use crate::model::Model;
use crate::text::lines;
use crate::vocabulary::Vocabulary;

/// KenLM's log probability for a mark that a file does not list.
const UNLISTED_LOG10: f32 = -100.0;
/// Some toolkits round a certainty to just above 1, so log probabilities up to this are read as 0.
const ROUNDING_LOG10: f32 = 1e-3;
/// The characters of a field that a message quotes.
const QUOTED_CHARS: usize = 40;

impl Model {
    /// Reads the text of an ARPA file. Anything before `\data\` is a comment.
    ///
    /// ```
    /// let model = cantus_lm::Model::from_arpa("\\data\\\nngram 1=2\n\\1-grams:\n-0.25 la\n-0.5 </s>\n\\end\\")?;
    /// assert_eq!(model.sentence("la la"), -1.0);
    /// # Ok::<(), cantus_lm::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Arpa`] names the line at fault, and [`Error::TooLarge`] refuses more than 1 GB.
    pub fn from_arpa(text: &str) -> Result<Self, Error> {
        let numbered = (1..).zip(lines(text)?.map(str::trim_ascii));
        let mut cursor =
            Cursor { lines: numbered.filter(|(_, line)| !line.is_empty()).peekable(), number: 1 };
        let sizes = cursor.header()?;
        let mut builder = Builder::new();
        for (order, &promised) in (1..).zip(&sizes) {
            cursor.title(format!("\\{order}-grams:"))?;
            let mut found = 0;
            while let Some(line) = cursor.next_in_section() {
                builder.add(line, order, order == sizes.len()).map_err(|problem| cursor.error(problem))?;
                found += 1;
            }
            if found != promised {
                return Err(cursor.error(ArpaProblem::WrongCount { order, promised, found }));
            }
        }
        cursor.title("\\end\\".into())?;
        Ok(Self::new(builder.vocabulary, builder.grams))
    }
}

/// A position among the lines that are not empty.
struct Cursor<I: Iterator> {
    lines: Peekable<I>,
    /// The number of the line that was read last.
    number: usize,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Cursor<I> {
    fn error(&self, problem: ArpaProblem) -> Error {
        Error::Arpa { line: self.number, problem }
    }

    /// The next line, unless it is a title.
    fn next_in_section(&mut self) -> Option<&'a str> {
        let (number, line) = self.lines.next_if(|(_, line)| !line.starts_with('\\'))?;
        self.number = number;
        Some(line)
    }

    fn title(&mut self, expected: String) -> Result<(), Error> {
        let Some((number, line)) = self.lines.next() else {
            return Err(self.error(ArpaProblem::CutOff(expected)));
        };
        self.number = number;
        if line.eq_ignore_ascii_case(&expected) {
            Ok(())
        } else {
            Err(self.error(ArpaProblem::ExpectedTitle(expected)))
        }
    }

    /// The count of each order.
    fn header(&mut self) -> Result<Vec<usize>, Error> {
        let start = self.lines.find(|(_, line)| line.eq_ignore_ascii_case("\\data\\"));
        (self.number, _) = start.ok_or(self.error(ArpaProblem::NoHeader))?;
        let mut sizes = Vec::new();
        while let Some(line) = self.next_in_section() {
            let order = sizes.len() + 1;
            let compact = line.to_ascii_lowercase().replace([' ', '\t'], "");
            let size = compact.strip_prefix(&format!("ngram{order}=")).and_then(|size| size.parse().ok());
            sizes.push(size.ok_or(self.error(ArpaProblem::ExpectedCount(order)))?);
            if order > MAX_ORDER {
                return Err(self.error(ArpaProblem::OrderTooHigh));
            }
        }
        if sizes.is_empty() {
            return Err(Error::Arpa { line: self.number + 1, problem: ArpaProblem::ExpectedCount(1) });
        }
        Ok(sizes)
    }
}

/// The n-grams so far.
struct Builder {
    vocabulary: Vocabulary,
    grams: Vec<Gram>,
    /// The n-grams that the file has listed, with the numbers of those above the unigrams.
    numbers: HashMap<Key, u32>,
}

impl Builder {
    fn new() -> Self {
        let marks = (0..Vocabulary::MARKS as u32).map(|mark| Gram::new(ROOT, mark, UNLISTED_LOG10));
        Self { vocabulary: Vocabulary::new(), grams: marks.collect(), numbers: HashMap::default() }
    }

    /// Adds the n-gram of one line. Those of the `last_order` have no use for a back-off weight.
    fn add(&mut self, line: &str, order: usize, last_order: bool) -> Result<(), ArpaProblem> {
        let mut fields = line.split_ascii_whitespace();
        let log10 = logarithm(fields.next().ok_or(ArpaProblem::TooFewWords(order))?)?;
        if log10 > ROUNDING_LOG10 {
            return Err(ArpaProblem::AboveCertainty);
        }
        let key = self.key(&mut fields, order)?;
        let backoff = fields.next().map_or(Ok(0.0), logarithm)?;
        if fields.next().is_some() {
            return Err(ArpaProblem::TooManyFields(order));
        }
        if self.numbers.insert(key, self.grams.len() as u32).is_some() {
            return Err(ArpaProblem::Duplicate);
        }

        let mut gram = Gram::new(key.history(), key.word(), log10.min(0.0));
        if !last_order {
            gram.backoff = backoff;
        }
        if order == 1 && (gram.word as usize) < Vocabulary::MARKS {
            self.grams[gram.word as usize] = gram;
        } else {
            self.grams.push(gram);
        }
        Ok(())
    }

    /// Reads the `order` words of an n-gram. A unigram's word joins the vocabulary.
    fn key<'a>(
        &mut self,
        fields: &mut impl Iterator<Item = &'a str>,
        order: usize,
    ) -> Result<Key, ArpaProblem> {
        let mut next_token = || fields.next().ok_or(ArpaProblem::TooFewWords(order));
        if order == 1 {
            return Ok(Key::new(ROOT, self.vocabulary.add(next_token()?)));
        }
        let id =
            |token: &str| self.vocabulary.find(token).ok_or_else(|| ArpaProblem::UnlistedWord(quoted(token)));
        let mut history = id(next_token()?)?;
        for _ in 2..order {
            let longer = Key::new(history, id(next_token()?)?);
            history = *self.numbers.get(&longer).ok_or(ArpaProblem::UnlistedHistory)?;
        }
        Ok(Key::new(history, id(next_token()?)?))
    }
}

fn logarithm(field: &str) -> Result<f32, ArpaProblem> {
    match field.parse::<f32>() {
        Ok(f32::NEG_INFINITY) => Ok(LOG10_ZERO),
        Ok(value) if value.abs() < MAX_ABS_LOG10 => Ok(value),
        _ => Err(ArpaProblem::NotALogarithm(quoted(field))),
    }
}

fn quoted(field: &str) -> String {
    field.chars().take(QUOTED_CHARS).collect()
}
