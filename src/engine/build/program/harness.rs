//! The library that is linked into every function's process. It is compiled once per toolchain, and
//! what solutions use of it has no generics, so their builds only link it.
//!
//! Descriptor 3 holds the cases, each a marker byte and then its arguments. Descriptor 4 takes the
//! answers, each as chunks that start with their length and end with an empty one.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::{Bound, RangeBounds};
use std::os::fd::FromRawFd;

const CHUNK_BYTES: usize = 64 << 10;
const LENGTH_BYTES: usize = 4;

pub struct Io {
    cases: BufReader<File>,
    answers: File,
    /// Starts with room for its length.
    chunk: Vec<u8>,
}

/// Calls `case` for each case, then ends the process.
#[inline(never)]
pub fn serve(case: fn(&mut Io)) -> ! {
    // SAFETY: the judge opens both descriptors for this purpose, and nothing else in the process owns them.
    let (cases, answers) = unsafe { (File::from_raw_fd(3), File::from_raw_fd(4)) };
    let mut io = Io {
        cases: BufReader::with_capacity(CHUNK_BYTES, cases),
        answers,
        chunk: vec![0; LENGTH_BYTES],
    };
    while io.cases.read_exact(&mut [0]).is_ok() {
        case(&mut io);
        let _ = std::io::stdout().flush();
        io.send(true);
    }
    std::process::exit(0)
}

#[cold]
fn broken() -> ! {
    std::eprintln!(
        "the solution closed or moved a descriptor that carries its input or its answer"
    );
    std::process::exit(1)
}

/// Takes a tree's nodes so far, each as its address and its place in the level order.
#[inline(never)]
pub fn refuse_cycle(nodes: &[(usize, usize)]) {
    if !nodes.len().is_power_of_two() {
        return;
    }
    let parent = |(_, place): &&(usize, usize)| place.checked_sub(1).map(|place| &nodes[place / 2]);
    let mut path: Vec<usize> = std::iter::successors(nodes.last(), parent)
        .map(|(address, _)| *address)
        .collect();
    path.sort_unstable();
    if path.windows(2).any(|pair| pair[0] == pair[1]) {
        std::eprintln!("the answer is not a tree: a node is among its own descendants");
        std::process::exit(1);
    }
}

macro_rules! numbers {
    ($($ty:ident $read:ident $write:ident $read_vec:ident $write_vec:ident,)*) => {$(
        #[inline(never)]
        pub fn $read(&mut self) -> $ty {
            let mut bytes = [0; size_of::<$ty>()];
            self.fill(&mut bytes);
            $ty::from_le_bytes(bytes)
        }

        #[inline(never)]
        pub fn $write(&mut self, number: &$ty) {
            self.put(&number.to_le_bytes());
        }

        #[inline(never)]
        pub fn $read_vec(&mut self) -> Vec<$ty> {
            let count = self.read_len();
            let mut numbers = Vec::with_capacity(count);
            while numbers.len() < count {
                let (ready, _) = self.cases.buffer().as_chunks();
                let ready = &ready[..ready.len().min(count - numbers.len())];
                numbers.extend(ready.iter().map(|bytes| $ty::from_le_bytes(*bytes)));
                match size_of_val(ready) {
                    0 => numbers.push(self.$read()),
                    bytes => self.cases.consume(bytes),
                }
            }
            numbers
        }

        #[inline(never)]
        pub fn $write_vec(&mut self, numbers: &[$ty]) {
            self.write_len(numbers.len());
            numbers.iter().for_each(|number| self.$write(number));
        }
    )*};
}

impl Io {
    #[inline(never)]
    fn fill(&mut self, bytes: &mut [u8]) {
        self.cases.read_exact(bytes).unwrap_or_else(|_| broken());
    }

    #[inline(never)]
    fn put(&mut self, bytes: &[u8]) {
        self.chunk.extend_from_slice(bytes);
        if self.chunk.len() >= CHUNK_BYTES {
            self.send(false);
        }
    }

    fn send(&mut self, is_last: bool) {
        let length = self.chunk.len() - LENGTH_BYTES;
        self.chunk[..LENGTH_BYTES].copy_from_slice(&(length as u32).to_le_bytes());
        if is_last && length > 0 {
            self.chunk.extend_from_slice(&[0; LENGTH_BYTES]);
        }
        self.answers
            .write_all(&self.chunk)
            .unwrap_or_else(|_| broken());
        self.chunk.truncate(LENGTH_BYTES);
    }

    numbers! {
        i8 read_i8 write_i8 read_vec_i8 write_vec_i8,
        i16 read_i16 write_i16 read_vec_i16 write_vec_i16,
        i32 read_i32 write_i32 read_vec_i32 write_vec_i32,
        i64 read_i64 write_i64 read_vec_i64 write_vec_i64,
        i128 read_i128 write_i128 read_vec_i128 write_vec_i128,
        isize read_isize write_isize read_vec_isize write_vec_isize,
        u8 read_u8 write_u8 read_vec_u8 write_vec_u8,
        u16 read_u16 write_u16 read_vec_u16 write_vec_u16,
        u32 read_u32 write_u32 read_vec_u32 write_vec_u32,
        u64 read_u64 write_u64 read_vec_u64 write_vec_u64,
        u128 read_u128 write_u128 read_vec_u128 write_vec_u128,
        usize read_usize write_usize read_vec_usize write_vec_usize,
        f32 read_f32 write_f32 read_vec_f32 write_vec_f32,
        f64 read_f64 write_f64 read_vec_f64 write_vec_f64,
    }

    pub fn read_len(&mut self) -> usize {
        self.read_u32() as usize
    }

    pub fn write_len(&mut self, length: usize) {
        self.write_u32(&(length as u32));
    }

    pub fn read_bool(&mut self) -> bool {
        self.read_u8() != 0
    }

    pub fn write_bool(&mut self, flag: &bool) {
        self.write_u8(&u8::from(*flag));
    }

    pub fn read_char(&mut self) -> char {
        char::from_u32(self.read_u32()).unwrap_or_else(|| broken())
    }

    pub fn write_char(&mut self, letter: &char) {
        self.write_u32(&u32::from(*letter));
    }

    #[inline(never)]
    pub fn read_string(&mut self) -> String {
        String::from_utf8(self.read_vec_u8()).unwrap_or_else(|_| broken())
    }

    #[inline(never)]
    pub fn write_string(&mut self, text: &str) {
        self.write_len(text.len());
        text.as_bytes()
            .chunks(CHUNK_BYTES)
            .for_each(|part| self.put(part));
    }

    pub fn write_verdict(&mut self, verdict: &Verdict) {
        self.write_f64(&verdict.credit);
        self.write_string(&verdict.message);
    }
}

/// What a checker or an interactor decides. It may also return a `bool` or a `Result`.
pub struct Verdict {
    credit: f64,
    message: String,
}

impl Verdict {
    pub fn accept() -> Self {
        Self {
            credit: 1.0,
            message: String::new(),
        }
    }

    pub fn reject(message: impl Display) -> Self {
        Self::partial(0.0, message)
    }

    /// `credit` is from 0 to 1.
    pub fn partial(credit: f64, message: impl Display) -> Self {
        Self {
            credit,
            message: message.to_string(),
        }
    }
}

impl From<bool> for Verdict {
    fn from(is_right: bool) -> Self {
        Self {
            credit: f64::from(u8::from(is_right)),
            message: String::new(),
        }
    }
}

impl<E: Display> From<Result<(), E>> for Verdict {
    fn from(result: Result<(), E>) -> Self {
        result.map_or_else(Self::reject, |()| Self::accept())
    }
}

impl<E: Display> From<Result<Verdict, E>> for Verdict {
    fn from(result: Result<Self, E>) -> Self {
        result.unwrap_or_else(Self::reject)
    }
}

/// An interactor's line to the solution.
#[derive(Default)]
pub struct Player {
    line: String,
    read_up_to: usize,
}

impl Player {
    /// Sends a line. A solution that has gone shows up at the next read.
    pub fn send(&mut self, line: impl Display) {
        let _ = std::io::stdout().write_all(format!("{line}\n").as_bytes());
    }

    /// The rest of the current line, or the next line that is not blank.
    pub fn read_line(&mut self) -> Result<String, String> {
        let line = self.unread()?.trim_end().to_owned();
        self.read_up_to = self.line.len();
        Ok(line)
    }

    /// The next word, parsed.
    pub fn read<T: std::str::FromStr>(&mut self) -> Result<T, String> {
        let word = self
            .unread()?
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_owned();
        self.read_up_to += word.len();
        word.parse().map_err(|_| {
            format!(
                "expected {}, found `{word:.40}`",
                std::any::type_name::<T>()
            )
        })
    }

    fn unread(&mut self) -> Result<&str, String> {
        while self.line[self.read_up_to..].trim_start().is_empty() {
            let mut bytes = Vec::new();
            if !matches!(
                std::io::stdin().lock().read_until(b'\n', &mut bytes),
                Ok(1..)
            ) {
                return Err("the solution ended before the dialogue did".to_owned());
            }
            (self.line, self.read_up_to) = (String::from_utf8_lossy(&bytes).into_owned(), 0);
        }
        self.read_up_to = self.line.len() - self.line[self.read_up_to..].trim_start().len();
        Ok(&self.line[self.read_up_to..])
    }
}

/// A generator's random numbers (SplitMix64). A seed gives the same ones in every release.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// An integer in `low..=high` or `low..high`.
    #[track_caller]
    pub fn range<T: Copy + TryInto<i128> + TryFrom<i128>>(
        &mut self,
        range: impl RangeBounds<T>,
    ) -> T {
        let end = |bound: Bound<&T>| match bound {
            Bound::Included(end) => (*end).try_into().ok(),
            Bound::Excluded(end) => (*end).try_into().ok()?.checked_sub(1),
            Bound::Unbounded => None,
        };
        let ends = end(range.start_bound()).zip(end(range.end_bound()));
        let (low, high) = ends
            .filter(|(low, high)| low <= high)
            .expect("the range is empty or has no end");
        let wide = (u128::from(self.bits()) << 64) | u128::from(self.bits());
        let offset = high
            .abs_diff(low)
            .checked_add(1)
            .map_or(wide, |count| wide % count);
        T::try_from(low.wrapping_add_unsigned(offset))
            .ok()
            .expect("it lies between two numbers of this type")
    }

    /// A number from 0 up to, but not including, 1.
    pub fn float(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.float() < probability
    }

    #[track_caller]
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.range(1..=choices.len()) - 1].clone()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.range(0..=last));
        }
    }
}
