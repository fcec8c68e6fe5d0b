//! Both ends of HTTP on bare sockets, so that tests can send and see what no library would allow.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Message {
    pub head: String,
    pub body: String,
}

impl Message {
    fn read(stream: &TcpStream) -> Option<Self> {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head).ok()? > 2 {}
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = String::new();
        reader
            .take(length.unwrap_or(0))
            .read_to_string(&mut body)
            .ok()?;
        Some(Self { head, body })
    }

    pub fn status(&self) -> u16 {
        self.head[9..12].parse().unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// `None` if no answer comes within `wait`.
pub fn post(url: &str, headers: &str, body: &Value, wait: Duration) -> Option<Message> {
    let (address, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(wait)).unwrap();
    let host = if headers.contains("Host:") {
        String::new()
    } else {
        format!("Host: {address}\r\n")
    };
    let (body, types) = (
        body.to_string(),
        "Content-Type: application/json\r\nAccept: application/json, text/event-stream",
    );
    let request = format!(
        "POST /{path} HTTP/1.1\r\n{host}{headers}{types}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    // A server may refuse before it has read it all.
    let _ = stream.write_all(request.as_bytes());
    Message::read(&stream)
}

pub struct Service {
    pub url: String,
    requests: Arc<Mutex<Vec<Message>>>,
}

impl Service {
    /// `script` gives the whole response as text, after which the connection is closed.
    pub fn start(script: impl Fn(&Message) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (requests, script) = (Arc::new(Mutex::new(Vec::new())), Arc::new(script));
        let seen = Arc::clone(&requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (seen, script) = (Arc::clone(&seen), Arc::clone(&script));
                std::thread::spawn(move || {
                    let request = Message::read(&stream).unwrap();
                    seen.lock().unwrap().push(request.clone());
                    let _ = stream.write_all(script(&request).as_bytes());
                });
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Message> {
        self.requests.lock().unwrap().clone()
    }
}

pub fn response(status: u16, content_type: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nContent-Type: {content_type}\r\nConnection: close\r\n\r\n{body}"
    )
}

pub fn json_response(body: Value) -> String {
    response(200, "application/json", &body.to_string())
}

pub fn stream(body: &str) -> String {
    response(200, "text/event-stream; charset=utf-8", body)
}
