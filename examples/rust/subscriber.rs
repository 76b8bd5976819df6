//! Prints a feed until its end.
//!
//!     cargo run --example subscriber ENDPOINT|DIRECTORY

use headwater::{Event, Options, Reader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args_os()
        .nth(1)
        .ok_or("usage: subscriber ENDPOINT|DIRECTORY")?;
    for event in Reader::open(address, &Options::new())? {
        match event? {
            Event::Inputs(rows) => println!("{} inputs", rows.len()),
            Event::Result(why) => {
                println!(
                    "{:?}, caused by {} inputs",
                    why.result(),
                    why.inputs().len()
                );
            }
            Event::Expired(rows) => println!("{} inputs expired", rows.len()),
            Event::Gap { message, .. } => eprintln!("missed some of the feed: {message:?}"),
            Event::End => println!("end"),
            _ => {}
        }
    }
    Ok(())
}
