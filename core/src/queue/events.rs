//! The events that wait with a key.

use std::collections::BTreeMap;

use super::priority::Priority;
use crate::store::{Backlog, Event};

/// An event, and which of the queue's feeds it came from.
pub(crate) type FeedEvent = (usize, Event);

/// As in a mailbox, a snapshot or a resync costs nothing: the cache holds those objects anyway.
pub(super) fn weight(events: &[FeedEvent]) -> usize {
    let costs = |event: &&Event| Priority::of(event) == Priority::Change;
    events.iter().map(|(_, event)| event).filter(costs).map(Event::weight).sum()
}

/// The same net effect, in at most two events per feed.
pub(super) fn merged(events: Vec<FeedEvent>) -> Vec<FeedEvent> {
    let mut feeds = BTreeMap::<usize, Backlog>::new();
    events.into_iter().for_each(|(feed, event)| feeds.entry(feed).or_default().push(event));
    feeds
        .into_iter()
        .flat_map(|(feed, mut it)| it.drain().map(move |event| (feed, event)))
        .collect()
}
