use std::io::{self, BufWriter, Write};

use crate::gram::{Gram, ROOT};
use crate::model::Model;

const BUFFER_BYTES: usize = 1 << 16;

impl Model {
    /// Writes an ARPA file that reads back exactly. A unigram model gets an empty section of bigrams, without
    /// which KenLM refuses it.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_arpa(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let order = self.orders.len();
        // Readers ignore back-off weights in the last section, so an empty one must follow those too.
        let longest_have_backoffs = self.grams_of(order).iter().any(|gram| gram.backoff != 0.0);
        let sections = if order == 1 || longest_have_backoffs { order + 1 } else { order };

        writeln!(out, "\\data\\")?;
        for length in 1..=sections {
            writeln!(out, "ngram {length}={}", self.grams_of(length).len())?;
        }
        for length in 1..=sections {
            writeln!(out, "\n\\{length}-grams:")?;
            for gram in self.grams_of(length) {
                write!(out, "{}\t", gram.log10)?;
                self.write_words(gram, &mut out)?;
                if gram.backoff != 0.0 {
                    write!(out, "\t{}", gram.backoff)?;
                }
                out.write_all(b"\n")?;
            }
        }
        writeln!(out, "\n\\end\\")?;
        out.flush()
    }

    fn write_words(&self, gram: &Gram, out: &mut impl Write) -> io::Result<()> {
        if gram.history != ROOT {
            self.write_words(&self.grams[gram.history as usize], out)?;
            out.write_all(b" ")?;
        }
        out.write_all(self.vocabulary.word(gram.word).as_bytes())
    }
}
