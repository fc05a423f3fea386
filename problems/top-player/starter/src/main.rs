use top_player::top_player;

fn main() {
    // TODO: Read the file or standard input, and print the name or the error.
    println!("{:?}", top_player(""));
}
