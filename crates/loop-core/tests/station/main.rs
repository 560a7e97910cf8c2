//! The station protocol in memory, with a made-up clock. Most rules are tried from both sides:
//! refused as a command, and found by the audit when written by hand.

#[path = "../support/mod.rs"]
mod support;

mod budget;
mod by_hand;
mod closing;
mod driver;
mod evidence;
mod frame;
mod history;
mod model;
mod order;
mod ownership;
mod property;
mod repair;
mod review_gate;
mod summaries;
mod variants;
