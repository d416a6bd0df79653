/// What a decoder needs of a language model: a machine whose states stand for histories. Scores are natural logs.
///
/// See [`LexiconTree`](crate::LexiconTree) for an example.
pub trait LanguageModel {
    /// The state before the first word.
    fn start(&self) -> u32;
    /// A word's score in a state, and the state after it. Paths in the same state are merged.
    fn advance(&self, state: u32, word: u32) -> (f32, u32);
    /// A word's score without a history, which guides pruning until the word is complete.
    fn look_ahead(&self, word: u32) -> f32;
}
