//! Reads Ogg: the first audio stream of each link of a chain.

mod page;
mod stream;

use std::collections::{HashSet, VecDeque};
use std::io;

pub use self::page::SIGNATURE;
use self::page::{MAX_PAGE_BYTES, Page};
use self::stream::{Mapping, Stream};
use crate::decode::demuxer::{Demuxer, Event};
use crate::decode::input::Input;
use crate::error::Error;

/// A first page that ends later, in seconds, is from the middle of a broadcast, whose count of samples is running.
const MAX_FIRST_PAGE_SECONDS: f64 = 10.0;

#[derive(Default)]
struct OggDemuxer {
    position: u64,
    stream: Option<Stream>,
    /// The streams that have begun in this link.
    serials: HashSet<u32>,
    /// Why a stream of this link cannot be played.
    refusal: Option<Error>,
    /// Whether the last page was the first of a stream.
    is_in_link_header: bool,
    /// Whether unreadable bytes were passed over since the stream's last page.
    passed_junk: bool,
    /// The count of samples on the stream's latest page.
    granule: u64,
    events: VecDeque<Event>,
    has_ended: bool,
    expected_seconds: Option<f64>,
}

pub fn open(input: &mut Input, start: u64) -> Result<Box<dyn Demuxer>, Error> {
    let mut demuxer = OggDemuxer { position: start, ..OggDemuxer::default() };
    while !demuxer.has_ended && demuxer.stream.as_ref().is_none_or(|stream| stream.rate.is_none()) {
        demuxer.read_page(input)?;
    }
    if demuxer.stream.is_none() {
        let is_intact = !demuxer.serials.is_empty() && !demuxer.passed_junk;
        return Err(if is_intact { Error::NoAudioTrack } else { Error::Header("Ogg") });
    }
    demuxer.expected_seconds = demuxer.measure(input)?;
    Ok(Box::new(demuxer))
}

impl OggDemuxer {
    /// The duration by the last page, unless that belongs to another link.
    fn measure(&self, input: &mut Input) -> io::Result<Option<f64>> {
        let Some(Stream { serial, rate: Some(rate), .. }) = self.stream else { return Ok(None) };
        let mut last_granule = None;
        let mut offset = input.length().saturating_sub(2 * MAX_PAGE_BYTES as u64);
        while let Some(page) = Page::find(input, offset)? {
            if page.serial == serial {
                last_granule = page.granule.or(last_granule);
            } else if !self.serials.contains(&page.serial) {
                last_granule = None;
            }
            offset = page.end;
        }
        let first_page_end = self.granule as f64 / rate;
        let start = if first_page_end > MAX_FIRST_PAGE_SECONDS { first_page_end } else { 0.0 };
        Ok(last_granule.map(|granule| granule as f64 / rate - start))
    }

    fn read_page(&mut self, input: &mut Input) -> Result<(), Error> {
        let Some(page) = Page::find(input, self.position)? else {
            self.has_ended = true;
            if self.is_unfinished() {
                self.events.push_back(Event::CutOff { stated_seconds: None });
            }
            return self.check_link();
        };
        self.passed_junk |= page.start > self.position;
        self.position = page.end;
        if page.is_first {
            self.begin_stream(&page);
        } else {
            self.check_link()?;
        }
        self.is_in_link_header = page.is_first;

        match &mut self.stream {
            Some(stream) if stream.serial == page.serial => {
                self.granule = page.granule.unwrap_or(self.granule);
                stream.read(page, self.passed_junk, &mut self.events)?;
                self.passed_junk = false;
            }
            // The first page of a later link is lost, and with it all of that link.
            Some(stream) if stream.has_ended && self.serials.insert(page.serial) => {
                self.events.push_back(Event::Lost);
            }
            _ => {}
        }
        Ok(())
    }

    fn is_unfinished(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| !stream.has_ended)
    }

    /// Fails if the link's only audio is in a codec that is not supported.
    fn check_link(&mut self) -> Result<(), Error> {
        self.refusal.take().filter(|_| self.stream.is_none()).map_or(Ok(()), Err)
    }

    fn begin_stream(&mut self, page: &Page) {
        if !self.is_in_link_header {
            if self.is_unfinished() && self.passed_junk {
                self.events.push_back(Event::Lost);
            }
            self.stream = None;
            self.serials.clear();
        }
        self.serials.insert(page.serial);
        match Mapping::of(page) {
            Some(Ok(mapping)) if self.stream.is_none() => self.stream = Some(Stream::new(page, mapping)),
            Some(Err(refusal)) => self.refusal = Some(refusal),
            _ => {}
        }
    }
}

impl Demuxer for OggDemuxer {
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error> {
        while self.events.is_empty() && !self.has_ended {
            self.read_page(input)?;
        }
        Ok(self.events.pop_front())
    }

    fn expected_seconds(&self) -> Option<f64> {
        self.expected_seconds
    }
}
