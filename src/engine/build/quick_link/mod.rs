//! Links a program without the system's linker, which takes longer than compiling a solution.
//!
//! The standard library and the C library are linked once for each toolchain, into an executable
//! that is called the base. A quick link appends the program's own code to a copy of it. It
//! knows only what plain Rust compiles to on x86-64 Linux. For anything else it gives up, and the
//! caller links in the ordinary way.

mod base;
mod layout;
mod patch;
mod relocation;
#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget};
use rjudge_base::Bytes;
use rjudge_problem::submission::Source;
use rjudge_problem::{BuildSettings, Edition};
use rjudge_sandbox::FORK_SERVER_SOURCE;

use super::builder::GENEROUS_TIME;
use super::compiler::layout::Area;
use super::compiler::unit::{Library, Product, Unit};
pub use base::Base;
use layout::{Elf, Layout};
pub use patch::{Patch, with_id};

/// Whether the base's source is written for the system that the judge was built for.
pub const IS_SUPPORTED: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));
/// Larger programs are left to the system's linker, whose time and memory the sandbox limits.
const MAX_OBJECT_BYTES: Bytes = Bytes::mib(16);
const ORDER_FILE: &str = "order.ld";

/// Describes the build of the base, which keeps all of its unused code and its symbols.
pub fn base_unit(settings: &BuildSettings) -> Unit<'_> {
    let text = format!("{}{FORK_SERVER_SOURCE}", include_str!("base_source.rs"),);
    let source = Source::new("base.rs", text);
    let mut unit = Unit {
        edition: Some(Edition::Rust2024),
        is_unstable: true,
        flags: ["-Clink-dead-code", "-Cstrip=debuginfo", "-Copt-level=1"]
            .map(String::from)
            .into(),
        ..Unit::new(
            "base",
            Product::Program,
            Area::Harness,
            &source,
            settings,
            GENEROUS_TIME,
        )
    };
    let order = include_str!("base_order.ld");
    unit.files.push((ORDER_FILE.into(), order.into()));
    unit.flags.push(format!("-Clink-arg=-Wl,-T,{ORDER_FILE}"));
    unit
}

/// Links a program's object files and its libraries to the base, and returns their segments.
/// Returns `None` if the ordinary link might fail, or might give a program that acts differently.
pub fn link(base: &Base, program: &[Vec<u8>], libraries: &[&Library]) -> Option<(Patch, Vec<u8>)> {
    let mut objects = Vec::from_iter(program.iter().map(Vec::as_slice));
    for library in libraries {
        objects.extend(objects_in(&library.bytes)?);
    }
    let size: usize = objects.iter().map(|object| object.len()).sum();
    if Bytes(size as u64) > MAX_OBJECT_BYTES {
        return None;
    }
    let objects = objects.into_iter().map(|bytes| Elf::parse(bytes).ok());
    let objects: Vec<Elf> = objects.collect::<Option<_>>()?;
    let mut layout = Layout::new(base, &objects)?;
    for (number, object) in objects.iter().enumerate() {
        relocate(&mut layout, number, object)?;
    }
    layout.finish()
}

fn objects_in(library: &[u8]) -> Option<Vec<&[u8]>> {
    let mut objects = Vec::new();
    for member in ArchiveFile::parse(library).ok()?.members() {
        let member = member.ok()?;
        if member.name().ends_with(b".o") {
            objects.push(member.data(library).ok()?);
        }
    }
    Some(objects)
}

/// Fills in the addresses that the compiler left open in the object with this `number`.
fn relocate(layout: &mut Layout, number: usize, object: &Elf) -> Option<()> {
    for section in object.sections() {
        let Some(start) = layout.place_of_section(number, section.index()) else {
            continue;
        };
        for (offset, wanted) in section.relocations() {
            let (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(symbol)) =
                (wanted.flags(), wanted.target())
            else {
                return None;
            };
            let symbol = object.symbol_by_index(symbol).ok()?;
            let target = if symbol.is_undefined() {
                layout.value_of_name(symbol.name_bytes().ok()?)?
            } else {
                layout.value_of_symbol(number, &symbol)?
            };
            let place = start.after(offset)?;
            relocation::apply(layout, place, r_type, target, wanted.addend())?;
        }
    }
    Some(())
}
