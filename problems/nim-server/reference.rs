use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

pub fn serve(listener: TcpListener, stones: u32) {
    for stream in listener.incoming().flatten() {
        thread::spawn(move || play(&stream, stones));
    }
}

fn play(mut stream: &TcpStream, mut stones: u32) -> io::Result<()> {
    for line in BufReader::new(stream).lines() {
        match line?.parse() {
            Ok(count @ 1..=3) if count <= stones => {
                stones -= count;
                writeln!(stream, "{stones}")?;
            }
            _ => writeln!(stream, "illegal")?,
        }
    }
    Ok(())
}
