//! Finds the author's own line in a backtrace. The program cannot, as it may not open its own file.

use addr2line::gimli::{Dwarf, EndianSlice, NativeEndian, SectionId};
use object::{Object, ObjectSection};
use rjudge_base::Location;

use crate::build::compiler::layout::FileNames;

/// The addresses in a full backtrace that `std` printed, innermost first.
pub fn addresses(log: &str) -> Vec<u64> {
    let frames = log
        .split_once("stack backtrace:")
        .map_or("", |(_, frames)| frames);
    let address = |line: &str| {
        u64::from_str_radix(line.split_whitespace().nth(1)?.strip_prefix("0x")?, 16).ok()
    };
    frames.lines().filter_map(address).collect()
}

/// The innermost place in the author's files, for a program that was built with line tables.
pub fn own_line(program: &[u8], addresses: &[u64], names: &FileNames) -> Option<Location> {
    let file = object::File::parse(program).ok()?;
    let section = |id: SectionId| {
        let data = file
            .section_by_name(id.name())
            .map_or(Ok(&[][..]), |section| section.data());
        data.map(|data| EndianSlice::new(data, NativeEndian))
    };
    let context = addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;
    addresses.iter().find_map(|address| {
        // A return address is just past its call.
        let mut inlined = context
            .find_frames(address.checked_sub(1)?)
            .skip_all_loads()
            .ok()?;
        std::iter::from_fn(|| inlined.next().ok()?).find_map(|frame| {
            let addr2line::Location { file, line, column } = frame.location?;
            let (_, file) = names.find(file?)?;
            Some(Location {
                file,
                line: line? as usize,
                column: column.unwrap_or(1) as usize,
            })
        })
    })
}
