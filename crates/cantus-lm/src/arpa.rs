//! The ARPA text format.

use std::io::{self, BufWriter, Write};

use foldhash::HashMap;

use crate::index::key;
use crate::model::{Gram, NEVER, ROOT};
use crate::{Error, MAX_ORDER, Model, Vocabulary, lines};

/// KenLM's score for a mark that a file does not list.
const UNLISTED: f32 = -100.0;

struct Reader {
    vocabulary: Vocabulary,
    grams: Vec<Gram>,
    numbers: HashMap<u64, u32>,
}

fn weight(field: &str) -> Result<f32, String> {
    match field.parse::<f32>() {
        Ok(f32::NEG_INFINITY) => Ok(NEVER),
        Ok(value) if value.abs() < 1e4 => Ok(value),
        _ => Err(format!("{:?} is not a base-10 logarithm", field.chars().take(40).collect::<String>())),
    }
}

impl Reader {
    fn add(&mut self, line: &str, order: usize, is_longest: bool) -> Result<(), String> {
        let mut fields = line.split_ascii_whitespace();
        let log10 = weight(fields.next().unwrap_or_default())?;
        // Some toolkits round a certainty to just above 1.
        if log10 > 1e-3 {
            return Err("the log probability is above 0".into());
        }
        let (mut history, mut word) = (ROOT, ROOT);
        for place in 0..order {
            let token = fields.next().ok_or_else(|| format!("a {order}-gram needs {order} words"))?;
            history = match place {
                0 | 1 => word,
                _ => *self
                    .numbers
                    .get(&key(history, word))
                    .ok_or("its history is not among the shorter n-grams")?,
            };
            word = match order {
                1 => self.vocabulary.add(token),
                _ => self
                    .vocabulary
                    .find(token)
                    .ok_or_else(|| format!("{token:?} is not among the 1-grams"))?,
            };
        }
        let backoff = fields.next().map_or(Ok(0.0), weight)?;
        if fields.next().is_some() {
            return Err(format!("there are too many fields for a {order}-gram"));
        }
        if self.numbers.insert(key(history, word), self.grams.len() as u32).is_some() {
            return Err("the n-gram is listed twice".into());
        }
        let gram =
            Gram { history, word, log10: log10.min(0.0), backoff: if is_longest { 0.0 } else { backoff } };
        match self.grams.get_mut(word as usize).filter(|_| order == 1) {
            Some(mark) => *mark = gram,
            None => self.grams.push(gram),
        }
        Ok(())
    }
}

impl Model {
    /// Reads the text of an ARPA file. Anything before `\data\` is a comment.
    pub fn from_arpa(text: &str) -> Result<Self, Error> {
        let at = |line: usize, problem: String| Error::Arpa { line, problem };
        let rows = (1..).zip(lines(text)?.map(str::trim_ascii)).filter(|(_, line)| !line.is_empty());
        let mut rows = rows.skip_while(|(_, line)| !line.eq_ignore_ascii_case("\\data\\")).peekable();
        let (mut last, _) =
            rows.next().ok_or_else(|| at(1, "there is no \\data\\ line; give an ARPA file".into()))?;
        let mut sizes = Vec::<usize>::new();
        while let Some((line, row)) =
            rows.next_if(|(_, row)| !row.starts_with('\\')).or(sizes.is_empty().then_some((last + 1, "")))
        {
            let order = sizes.len() + 1;
            let size = row
                .to_ascii_lowercase()
                .replace([' ', '\t'], "")
                .strip_prefix(&format!("ngram{order}="))
                .map(str::parse);
            sizes.push(
                size.and_then(Result::ok)
                    .ok_or_else(|| at(line, format!("expected `ngram {order}=COUNT`")))?,
            );
            if order > MAX_ORDER {
                return Err(at(line, format!("orders above {MAX_ORDER} are not supported")));
            }
            last = line;
        }

        let marks =
            (0..=Vocabulary::END).map(|word| Gram { history: ROOT, word, log10: UNLISTED, backoff: 0.0 });
        let mut reader =
            Reader { vocabulary: Vocabulary::new(), grams: marks.collect(), numbers: HashMap::default() };
        for (order, size) in (1..).zip(sizes.iter().map(Some).chain([None])) {
            let title = if size.is_some() { format!("\\{order}-grams:") } else { "\\end\\".into() };
            last = match rows.next() {
                Some((line, row)) if row.eq_ignore_ascii_case(&title) => line,
                Some((line, _)) => return Err(at(line, format!("expected {title}"))),
                None => return Err(at(last, format!("the file ends before {title}; copy it again"))),
            };
            let Some(&size) = size else { break };
            let mut found = 0;
            while let Some((line, row)) = rows.next_if(|(_, row)| !row.starts_with('\\')) {
                reader.add(row, order, order == sizes.len()).map_err(|problem| at(line, problem))?;
                (last, found) = (line, found + 1);
            }
            if found != size {
                return Err(at(
                    last,
                    format!("the header promises {size} {order}-grams, but there are {found}"),
                ));
            }
        }
        Ok(Self::new(reader.vocabulary, reader.grams))
    }

    fn write_words(&self, gram: &Gram, out: &mut impl Write) -> io::Result<()> {
        if let Some(history) = self.grams.get(gram.history as usize) {
            self.write_words(history, out)?;
            out.write_all(b" ")?;
        }
        out.write_all(self.vocabulary.word(gram.word).as_bytes())
    }

    /// Writes an ARPA file that reads back exactly. A unigram model gets an empty section of bigrams, without
    /// which KenLM refuses it.
    pub fn write_arpa(&self, out: impl Write) -> io::Result<()> {
        let (mut out, mut orders) = (BufWriter::with_capacity(1 << 16, out), self.orders.clone());
        let ends_weighted =
            self.grams[orders[orders.len() - 1].clone()].iter().any(|gram| gram.backoff != 0.0);
        if orders.len() == 1 || ends_weighted {
            orders.push(0..0);
        }
        writeln!(out, "\\data\\")?;
        (1..).zip(&orders).try_for_each(|(order, grams)| writeln!(out, "ngram {order}={}", grams.len()))?;
        for (order, grams) in (1..).zip(orders) {
            writeln!(out, "\n\\{order}-grams:")?;
            for gram in &self.grams[grams] {
                write!(out, "{}\t", gram.log10)?;
                self.write_words(gram, &mut out)?;
                if gram.backoff == 0.0 { out.write_all(b"\n") } else { writeln!(out, "\t{}", gram.backoff) }?;
            }
        }
        writeln!(out, "\n\\end\\")?;
        out.flush()
    }
}
