//! Gives every section of a program's object files its place in memory.

use std::collections::HashMap;

use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, SectionHeader};
use object::{LittleEndian as LE, Object, ObjectSection, ObjectSymbol, SectionIndex, elf};
use rjudge_base::Bytes;

use super::base::{Addition, Base, PAGE_BYTES, TABLE_BYTES, Value, is_mangled, put};
use super::patch::Patch;

pub type Elf<'a> = ElfFile64<'a, LE>;

/// The program's data starts this far above its code.
const CODE_ROOM: Bytes = Bytes::mib(64);
/// Near 2 GiB of static data, the system's linker must say whether every address still fits.
const MAX_DATA: Bytes = Bytes::mib(1024);
/// The alignment of the room for thread-local data in `base_source.rs`.
const THREAD_ALIGNMENT: u64 = 64;

/// The kinds of section that plain Rust compiles to, in the order in which they are placed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// The tables for unwinding, which must follow each other without gaps.
    Frames,
    /// Code and constants.
    Fixed,
    Data,
    Zeros,
    ThreadData,
}

impl Kind {
    /// Any other section, such as `.init_array`, may mean something to the system's linker.
    fn of(section: &ElfSection64<LE>) -> Option<Self> {
        let name = section.name().ok()?.strip_prefix('.')?;
        let flags = section.elf_section_header().sh_flags(LE);
        let is_writable = flags.contains(elf::SHF_WRITE);
        let is_thread_local = flags.contains(elf::SHF_TLS);
        match name.split('.').next()? {
            "tdata" | "tbss" if is_thread_local => Some(Self::ThreadData),
            _ if is_thread_local => None,
            "eh_frame" => Some(Self::Frames),
            "text" | "rodata" | "gcc_except_table" if !is_writable => Some(Self::Fixed),
            "data" => Some(Self::Data),
            "bss" if section.file_range().is_none() => Some(Self::Zeros),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
enum Region {
    Code,
    Data,
    ThreadData,
}

#[derive(Clone, Copy)]
pub struct Place {
    region: Region,
    offset: u32,
}

impl Place {
    pub fn after(self, distance: u64) -> Option<Self> {
        let offset = self.offset.checked_add(distance.try_into().ok()?)?;
        Some(Self { offset, ..self })
    }
}

pub struct Layout<'a> {
    base: &'a Base<'a>,
    code: Vec<u8>,
    data: Vec<u8>,
    /// The size of `data` together with the zeros that follow it.
    data_size: u64,
    thread_data: Vec<u8>,
    /// A section is known by the number of its object and by its own index.
    sections: HashMap<(usize, SectionIndex), Place>,
    /// The symbols that the objects define for each other.
    globals: HashMap<&'a [u8], Value>,
    /// The address at which each number is kept for code that loads it from a table.
    table: HashMap<i64, i64>,
}

impl<'a> Layout<'a> {
    pub fn new(base: &'a Base<'a>, objects: &[Elf<'a>]) -> Option<Self> {
        let mut layout = Self {
            base,
            code: vec![0; TABLE_BYTES],
            data: Vec::new(),
            data_size: 0,
            thread_data: Vec::new(),
            sections: HashMap::new(),
            globals: HashMap::new(),
            table: HashMap::new(),
        };
        let mut sections = Vec::new();
        for (number, object) in objects.iter().enumerate() {
            for section in object.sections() {
                if section
                    .elf_section_header()
                    .sh_flags(LE)
                    .contains(elf::SHF_ALLOC)
                {
                    sections.push((Kind::of(&section)?, number, section));
                }
            }
        }
        sections.sort_by_key(|(kind, ..)| *kind);
        let mut has_ended_frames = false;
        for (kind, number, section) in sections {
            if kind != Kind::Frames && !std::mem::replace(&mut has_ended_frames, true) {
                layout.code.extend(0_u32.to_le_bytes());
            }
            let place = layout.add(kind, &section)?;
            layout.sections.insert((number, section.index()), place);
        }
        for (number, object) in objects.iter().enumerate() {
            for symbol in object
                .symbols()
                .filter(|it| it.is_global() && !it.is_undefined())
            {
                layout.define(number, &symbol)?;
            }
        }
        Some(layout)
    }

    fn add(&mut self, kind: Kind, section: &ElfSection64<LE>) -> Option<Place> {
        let (region, used, room, most_alignment) = match kind {
            Kind::Frames | Kind::Fixed => (
                Region::Code,
                self.code.len() as u64,
                CODE_ROOM.0 / 2,
                PAGE_BYTES,
            ),
            Kind::Data => (Region::Data, self.data_size, CODE_ROOM.0, PAGE_BYTES),
            Kind::Zeros => (Region::Data, self.data_size, MAX_DATA.0, PAGE_BYTES),
            Kind::ThreadData => (
                Region::ThreadData,
                self.thread_data.len() as u64,
                self.base.thread_room.size,
                THREAD_ALIGNMENT,
            ),
        };
        let alignment = if kind == Kind::Frames {
            1
        } else {
            section.align().max(1)
        };
        let start = used.checked_next_multiple_of(alignment)?;
        let end = start.checked_add(section.size())?;
        if alignment > most_alignment || end > room {
            return None;
        }
        if matches!(region, Region::Data) {
            self.data_size = end;
        }
        if kind != Kind::Zeros {
            let bytes = self.bytes_of(region);
            bytes.resize(end as usize, 0);
            put(bytes, start, section.data().ok()?)?;
        }
        let offset = start as u32;
        Some(Place { region, offset })
    }

    /// A name that is not Rust's own, or that the base has too, may replace a part of the base
    /// in an ordinary link, as `#[no_mangle] fn malloc` and `#[global_allocator]` do.
    fn define(&mut self, number: usize, symbol: &ElfSymbol64<'a, '_, LE>) -> Option<()> {
        let name = symbol.name_bytes().ok()?;
        let is_own = name == b"main" || (is_mangled(name) && self.base.value_of(name).is_none());
        let value = self.value_of_symbol(number, symbol).filter(|_| is_own)?;
        self.globals.insert(name, value).is_none().then_some(())
    }

    fn bytes_of(&mut self, region: Region) -> &mut Vec<u8> {
        match region {
            Region::Code => &mut self.code,
            Region::Data => &mut self.data,
            Region::ThreadData => &mut self.thread_data,
        }
    }

    /// Returns `None` for a section that is not loaded.
    pub fn place_of_section(&self, number: usize, section: SectionIndex) -> Option<Place> {
        self.sections.get(&(number, section)).copied()
    }

    pub fn address_of(&self, place: Place) -> i64 {
        let start = match place.region {
            Region::Code => self.base.end,
            Region::Data => self.base.end + CODE_ROOM.0,
            Region::ThreadData => self.base.thread_room.address,
        };
        start as i64 + i64::from(place.offset)
    }

    /// The value of a symbol that the object with this `number` defines.
    pub fn value_of_symbol(&self, number: usize, symbol: &ElfSymbol64<LE>) -> Option<Value> {
        let section = self.place_of_section(number, symbol.section_index()?)?;
        let place = section.after(symbol.address())?;
        Some(match place.region {
            _ if symbol.elf_symbol().st_type() == elf::STT_GNU_IFUNC => return None,
            Region::Code | Region::Data => Value::Address(self.address_of(place)),
            Region::ThreadData => {
                Value::ThreadOffset(self.base.thread_room.thread_offset + i64::from(place.offset))
            }
        })
    }

    pub fn value_of_name(&self, name: &[u8]) -> Option<Value> {
        let own = self.globals.get(name).copied();
        own.or_else(|| self.base.value_of(name))
    }

    /// Returns the address of a constant that holds `number`.
    pub fn table_entry(&mut self, number: i64) -> i64 {
        *self.table.entry(number).or_insert_with(|| {
            let offset = self.code.len().next_multiple_of(size_of::<i64>());
            self.code.resize(offset, 0);
            self.code.extend(number.to_le_bytes());
            self.base.end as i64 + offset as i64
        })
    }

    pub fn write(&mut self, place: Place, bytes: &[u8]) -> Option<()> {
        put(self.bytes_of(place.region), place.offset.into(), bytes)
    }

    pub fn finish(self) -> Option<(Patch, Vec<u8>)> {
        let Value::Address(main) = *self.globals.get(&b"main"[..])? else {
            return None;
        };
        self.base.with(&Addition {
            code: &self.code,
            data: &self.data,
            data_address: self.base.end + CODE_ROOM.0,
            data_size: self.data_size,
            thread_data: &self.thread_data,
            main,
            frames: self.base.end as i64 + TABLE_BYTES as i64,
        })
    }
}
