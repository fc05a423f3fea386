use std::net::TcpListener;

pub fn serve(listener: TcpListener, stones: u32) {
    todo!("accept clients on {listener:?}, and give each a pile of {stones}")
}
