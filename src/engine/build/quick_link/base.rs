//! Reads the compiled base, and says how to change it so that it also loads a program's segments.

use std::collections::HashMap;

use object::elf::{self, FileHeader64, ProgramHeader64};
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{LittleEndian as LE, Object, ObjectSymbol, U16, U32, U64, pod};

use super::patch::{self, Patch};

pub const PAGE_BYTES: u64 = 4096;
/// The new table of segments goes at the start of the program's code, in this much room.
pub const TABLE_BYTES: usize = 1024;
/// These names are defined in `base_source.rs`.
const STUB_PREFIX: &[u8] = b"rjudge_stub_";
const PROGRAM: &[u8] = b"RJUDGE_PROGRAM";
const THREAD_ROOM: &[u8] = b"rjudge_thread_room";

type Header = ProgramHeader64<LE>;

/// The address or the thread-local offset that a symbol resolves to.
#[derive(Clone, Copy)]
pub enum Value {
    Address(i64),
    /// The distance of a thread-local variable from the thread pointer.
    ThreadOffset(i64),
}

pub struct Base<'a> {
    bytes: &'a [u8],
    /// The length of the part of the file that is loaded.
    loaded: usize,
    headers: &'a [Header],
    symbols: HashMap<&'a [u8], Value>,
    /// The address at which the file's first byte is loaded.
    start: u64,
    /// The first page above the base.
    pub end: u64,
    pub thread_room: ThreadRoom,
}

/// The part of the base's thread-local data that is kept free for the program's.
pub struct ThreadRoom {
    /// The place of the initial values of thread-local data. Each new thread gets a copy of them.
    pub address: u64,
    pub thread_offset: i64,
    pub size: u64,
}

/// The code and data that a program adds to the base.
pub struct Addition<'a> {
    /// This is loaded at [`Base::end`], and starts with [`TABLE_BYTES`] of free room.
    pub code: &'a [u8],
    pub data: &'a [u8],
    pub data_address: u64,
    /// The size of `data` together with the zeros that follow it in memory.
    pub data_size: u64,
    pub thread_data: &'a [u8],
    pub main: i64,
    /// The address of the tables with which a panic unwinds the program's functions.
    pub frames: i64,
}

/// Whether this is the name of a Rust item, which no other item has.
pub fn is_mangled(name: &[u8]) -> bool {
    name.starts_with(b"_R") || name.starts_with(b"_ZN")
}

impl<'a> Base<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let file = ElfFile64::<LE>::parse(bytes).ok()?;
        let headers = file.elf_program_headers();
        let loads = || headers.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD);
        let first = loads().next().filter(|it| it.p_offset(LE) == 0)?;
        let last = loads().next_back()?;
        let thread_data = headers.iter().find(|it| it.p_type(LE) == elf::PT_TLS)?;
        // On x86-64 the thread pointer is the first aligned address above a thread's variables.
        let thread_pointer = (thread_data.p_vaddr(LE) + thread_data.p_memsz(LE))
            .checked_next_multiple_of(thread_data.p_align(LE))?;
        let thread_offset =
            |value: u64| (thread_data.p_vaddr(LE) + value).wrapping_sub(thread_pointer) as i64;

        let mut symbols = HashMap::with_capacity(file.elf_symbol_table().len());
        let mut thread_room = None;
        for symbol in file.symbols().filter(|it| !it.is_undefined()) {
            let name = symbol.name_bytes().ok()?;
            let address = Value::Address(symbol.address() as i64);
            if let Some(function) = name.strip_prefix(STUB_PREFIX) {
                symbols.insert(function, address);
            } else if name == THREAD_ROOM {
                thread_room = Some(ThreadRoom {
                    address: thread_data.p_vaddr(LE) + symbol.address(),
                    thread_offset: thread_offset(symbol.address()),
                    size: symbol.size(),
                });
            } else if symbol.is_global() || is_mangled(name) {
                let value = match symbol.elf_symbol().st_type() {
                    elf::STT_TLS => Value::ThreadOffset(thread_offset(symbol.address())),
                    // Such a symbol is not the function, but code that chooses one at the start.
                    elf::STT_GNU_IFUNC => continue,
                    _ => address,
                };
                symbols.entry(name).or_insert(value);
            }
        }
        Some(Self {
            bytes,
            loaded: (last.p_offset(LE) + last.p_filesz(LE)) as usize,
            headers,
            symbols,
            start: first.p_vaddr(LE),
            end: (last.p_vaddr(LE) + last.p_memsz(LE)).next_multiple_of(PAGE_BYTES),
            thread_room: thread_room?,
        })
    }

    pub fn value_of(&self, name: &[u8]) -> Option<Value> {
        self.symbols.get(name).copied()
    }

    /// Returns the changes to the base, and the program's own segments.
    pub fn with(&self, addition: &Addition) -> Option<(Patch, Vec<u8>)> {
        // Linux before 5.18 finds the table of segments in memory by its offset in the file.
        let code_offset = self.end - self.start;
        let mut segments = addition.code.to_vec();
        segments.resize(segments.len().next_multiple_of(PAGE_BYTES as usize), 0);
        let data_offset = code_offset + segments.len() as u64;
        segments.extend(addition.data);

        let mut headers = self.headers.to_vec();
        headers.retain(|it| it.p_type(LE) != elf::PT_PHDR);
        let code_size = addition.code.len() as u64;
        headers.push(segment(
            elf::PF_X,
            code_offset,
            self.end,
            addition.code,
            code_size,
        ));
        if addition.data_size > 0 {
            let address = addition.data_address;
            headers.push(segment(
                elf::PF_W,
                data_offset,
                address,
                addition.data,
                addition.data_size,
            ));
        }
        let table = Some(pod::bytes_of_slice(&headers)).filter(|it| it.len() <= TABLE_BYTES)?;
        put(&mut segments, 0, table)?;
        let mut start = *pod::from_bytes::<FileHeader64<LE>>(self.bytes).ok()?.0;
        start.e_phoff = U64::new(LE, code_offset);
        start.e_phnum = U16::new(LE, headers.len() as u16);
        // The base's sections are left behind, with its symbols.
        start.e_shoff = U64::new(LE, 0);
        start.e_shnum = U16::new(LE, 0);
        start.e_shstrndx = Default::default();

        let Value::Address(program) = self.value_of(PROGRAM)? else {
            return None;
        };
        let pointers = [addition.main, addition.frames].map(i64::to_le_bytes);
        let edits = [
            (0, pod::bytes_of(&start)),
            (self.offset_of(program as u64)?, pointers.as_flattened()),
            (
                self.offset_of(self.thread_room.address)?,
                addition.thread_data,
            ),
        ];
        let patch = Patch {
            base: patch::id_of(self.bytes)?,
            kept: self.loaded,
            edits: edits.map(|(offset, bytes)| (offset, bytes.to_vec())).into(),
            segments_offset: code_offset,
        };
        Some((patch, segments))
    }

    /// Returns the place in the file from which `address` is loaded.
    fn offset_of(&self, address: u64) -> Option<u64> {
        let mut loads = self
            .headers
            .iter()
            .filter(|it| it.p_type(LE) == elf::PT_LOAD);
        loads.find_map(|load| {
            let distance = address.checked_sub(load.p_vaddr(LE))?;
            (distance < load.p_filesz(LE)).then(|| load.p_offset(LE) + distance)
        })
    }
}

/// Overwrites the bytes from `offset` on, if they all exist.
pub fn put(file: &mut [u8], offset: u64, bytes: &[u8]) -> Option<()> {
    let place = file.get_mut(offset as usize..)?.get_mut(..bytes.len())?;
    place.copy_from_slice(bytes);
    Some(())
}

fn segment(
    access: elf::ProgramFlags,
    offset: u64,
    address: u64,
    contents: &[u8],
    size: u64,
) -> Header {
    Header {
        p_type: U32::new(LE, elf::PT_LOAD),
        p_flags: U32::new(LE, elf::PF_R | access),
        p_offset: U64::new(LE, offset),
        p_vaddr: U64::new(LE, address),
        p_paddr: U64::new(LE, address),
        p_filesz: U64::new(LE, contents.len() as u64),
        p_memsz: U64::new(LE, size),
        p_align: U64::new(LE, PAGE_BYTES),
    }
}
