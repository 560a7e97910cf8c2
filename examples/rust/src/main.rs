//! One reviewed session from Rust, with the reviewer on a thread of its own.
//! Usage: `cargo run -- PROJECT`

use std::ops::ControlFlow::Continue;
use std::{env, thread};

use loop_fs::commands::{Audit, Decide, Decision, Init, Ready, Review, Start, Submit, Wait};
use loop_fs::{Error, Station};

fn review(station: &Station) -> Result<(), Error> {
    let turn = station.wait(&Wait::new("REVIEWER"), |_| Continue(()))?;
    if let Some(session) = turn.session {
        station.run(&Review::new("REVIEWER").session(session).text("The timings hold."))?;
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let frame = Init::new()
        .goal("Speed up the solver")
        .max_sessions(3)
        .evidence(["time per solve"])
        .reviewers(["REVIEWER"]);
    let station = Station::init(env::args_os().nth(1).unwrap_or("project".into()), &frame)?;

    station.run(&Start::new("HARNESS").axis("tile size"))?;
    station.run(&Submit::new("HARNESS").report("Tiles of 64 are faster.").proposal("Try 128."))?;
    station.run(&Ready::new("HARNESS").analysis("Three runs agree."))?;

    let keep = Decide::new("HARNESS", Decision::Keep).reason("It is faster.");
    if let Err(Error::Refused(refusal)) = station.run(&keep) {
        println!("before the review: {}", refusal.code);
    }

    thread::scope(|scope| {
        let reviewer = scope.spawn(|| review(&station));
        station.wait(&Wait::new("HARNESS"), |_| Continue(()))?;
        reviewer.join().expect("the reviewer does not panic")
    })?;
    station.run(&keep)?;
    println!("audit ok: {}", station.run(&Audit::new())?.ok);
    Ok(())
}
