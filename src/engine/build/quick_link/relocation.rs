//! The relocations of x86-64 that rustc uses for a static program at a fixed address.

use object::elf::{self, RelocationType};

use super::base::Value;
use super::layout::{Layout, Place};

/// Writes `target` at `place` in the form that `kind` names. Returns `None` for an unknown kind,
/// or if the result does not fit.
pub fn apply(
    layout: &mut Layout,
    place: Place,
    kind: RelocationType,
    target: Value,
    addend: i64,
) -> Option<()> {
    let is_thread_local = matches!(kind, elf::R_X86_64_TPOFF32 | elf::R_X86_64_GOTTPOFF);
    let target = match target {
        Value::Address(address) if !is_thread_local => address,
        Value::ThreadOffset(offset) if is_thread_local => offset,
        _ => return None,
    };
    let sum = target.checked_add(addend)?;
    let here = layout.address_of(place);
    let signed = match kind {
        elf::R_X86_64_64 => return layout.write(place, &sum.to_le_bytes()),
        elf::R_X86_64_32 => return layout.write(place, &u32::try_from(sum).ok()?.to_le_bytes()),
        elf::R_X86_64_32S | elf::R_X86_64_TPOFF32 => sum,
        elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 => sum.checked_sub(here)?,
        elf::R_X86_64_GOTPCREL
        | elf::R_X86_64_GOTPCRELX
        | elf::R_X86_64_REX_GOTPCRELX
        | elf::R_X86_64_GOTTPOFF => (layout.table_entry(target) - here).checked_add(addend)?,
        _ => return None,
    };
    layout.write(place, &i32::try_from(signed).ok()?.to_le_bytes())
}
