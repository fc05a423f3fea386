//! Finds the author's own line in a backtrace. The program cannot, as it may not open its own file.

use addr2line::gimli::{Dwarf, EndianSlice, NativeEndian, SectionId};
use object::{Object, ObjectSection};
use rjudge_base::Location;

use crate::build::compiler::layout::{Area, FileNames};

/// The addresses in a full backtrace that `std` printed, innermost first.
pub fn addresses(log: &str) -> Vec<u64> {
    let frames = log
        .split_once("stack backtrace:")
        .map_or("", |(_, frames)| frames);
    frames.lines().filter_map(address).collect()
}

/// The addresses in the backtraces of a sanitizer's report, in their order.
pub fn reported_addresses(report: &str) -> Vec<u64> {
    let frames = report
        .lines()
        .filter(|line| line.trim_start().starts_with('#'));
    frames.filter_map(address).collect()
}

fn address(frame: &str) -> Option<u64> {
    u64::from_str_radix(frame.split_whitespace().nth(1)?.strip_prefix("0x")?, 16).ok()
}

/// The innermost place in the author's files, for a program that was built with line tables. One
/// in a test counts only if there is no other.
pub fn own_line(program: &[u8], addresses: &[u64], names: &FileNames) -> Option<Location> {
    let file = object::File::parse(program).ok()?;
    let section = |id: SectionId| {
        let data = file
            .section_by_name(id.name())
            .map_or(Ok(&[][..]), |section| section.data());
        data.map(|data| EndianSlice::new(data, NativeEndian))
    };
    let context = addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;
    let mut places = Vec::new();
    for address in addresses {
        // A return address is just past its call.
        let frames = context.find_frames(address.saturating_sub(1));
        let mut inlined = frames.skip_all_loads().ok()?;
        while let Ok(Some(frame)) = inlined.next() {
            places.extend(frame.location.and_then(|it| {
                let (area, file) = names.find(it.file?)?;
                let (line, column) = (it.line? as usize, it.column.unwrap_or(1) as usize);
                Some((area, Location { file, line, column }))
            }));
        }
    }
    let best = places
        .into_iter()
        .min_by_key(|(area, _)| *area == Area::Tests);
    best.map(|(_, location)| location)
}
