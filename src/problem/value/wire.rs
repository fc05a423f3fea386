//! The binary form in which values pass to and from the harness.
//!
//! Numbers are little-endian at their own width, so that reading a vector is a copy. A length or a
//! method's position is a `u32`; a `bool` is a byte, and so is the flag before an optional value.
//! An array, a set and a map are written like a vector, and a struct or an enum like a call.
//! A tree is the length of its level order, then an optional `i32` for each place.

use super::tree::Tree;
use super::{Input, Param, Type, Value};

/// A reply may have this many parts. More would take gigabytes of the judge's memory.
pub const MAX_PARTS: usize = 8_000_000;

#[derive(Debug, PartialEq, Eq)]
pub enum Undecodable {
    Malformed,
    TooLarge,
}

pub fn encode_input(params: &[Param], input: &[Value]) -> Vec<u8> {
    let mut bytes = Vec::new();
    params
        .iter()
        .zip(input)
        .for_each(|(param, value)| encode(&param.ty, value, &mut bytes));
    bytes
}

pub fn encode_value(ty: &Type, value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(ty, value, &mut bytes);
    bytes
}

fn encode(ty: &Type, value: &Value, out: &mut Vec<u8>) {
    let length = |count: usize, out: &mut Vec<u8>| out.extend((count as u32).to_le_bytes());
    let each = |inner: &Type, items: &[Value], out: &mut Vec<u8>| {
        length(items.len(), out);
        items.iter().for_each(|item| encode(inner, item, out));
    };
    match (ty, value) {
        (Type::Option(inner), value) => {
            let is_present = *value != Value::Null;
            out.push(u8::from(is_present));
            if is_present {
                encode(inner, value, out);
            }
        }
        (Type::Int(int), Value::Int(number)) => out.extend(&number.to_le_bytes()[..int.bytes]),
        (_, Value::Huge(number)) => out.extend(number.to_le_bytes()),
        (_, Value::Bool(flag)) => out.push(u8::from(*flag)),
        (Type::F32, Value::Float(number)) => out.extend((number.0 as f32).to_le_bytes()),
        (_, Value::Float(number)) => out.extend(number.0.to_le_bytes()),
        (_, Value::Char(letter)) => out.extend(u32::from(*letter).to_le_bytes()),
        (_, Value::Str(text)) => {
            length(text.len(), out);
            out.extend(text.as_bytes());
        }
        (Type::Vec(inner) | Type::Array(inner, _) | Type::Collection(_, inner), _) => {
            each(inner, value.items(), out)
        }
        (Type::Named(named), Value::Variant(label, fields)) => {
            length(label.position, out);
            let types = &named.variants[label.position].fields;
            types
                .iter()
                .zip(fields)
                .for_each(|(field, item)| encode(&field.ty, item, out));
        }
        (Type::List, Value::Seq(items)) => each(&Type::NODE_VALUE, items, out),
        (Type::Tree, Value::Seq(items)) => {
            each(&Type::Option(Box::new(Type::NODE_VALUE)), items, out)
        }
        (Type::Tuple(fields), Value::Seq(items)) => fields
            .iter()
            .zip(items)
            .for_each(|(ty, item)| encode(ty, item, out)),
        (Type::Call(methods), Value::Call(method, arguments)) => {
            length(*method, out);
            out.extend(encode_input(&methods[*method].params, arguments));
        }
        _ => debug_assert!(*ty == Type::Unit, "{value} is not a {ty}"),
    }
}

pub fn decode_input(params: &[Param], bytes: &[u8]) -> Result<Input, Undecodable> {
    Decoder::whole(bytes, |decoder| {
        decoder.fields(params.iter().map(|param| &param.ty))
    })
}

pub fn decode_value(ty: &Type, bytes: &[u8]) -> Result<Value, Undecodable> {
    Decoder::whole(bytes, |decoder| decoder.value(ty))
}

/// Reads bytes that a submission may have forged.
struct Decoder<'a> {
    rest: &'a [u8],
    parts_left: usize,
}

impl<'a> Decoder<'a> {
    fn whole<T>(
        bytes: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<T, Undecodable>,
    ) -> Result<T, Undecodable> {
        let mut decoder = Self {
            rest: bytes,
            parts_left: MAX_PARTS,
        };
        let value = read(&mut decoder)?;
        if decoder.rest.is_empty() {
            Ok(value)
        } else {
            Err(Undecodable::Malformed)
        }
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Undecodable> {
        self.rest.split_off(..count).ok_or(Undecodable::Malformed)
    }

    fn unsigned(&mut self, bytes: usize) -> Result<u128, Undecodable> {
        let mut wide = [0; 16];
        wide[..bytes].copy_from_slice(self.take(bytes)?);
        Ok(u128::from_le_bytes(wide))
    }

    fn fields<'t>(
        &mut self,
        types: impl Iterator<Item = &'t Type>,
    ) -> Result<Vec<Value>, Undecodable> {
        types.map(|ty| self.value(ty)).collect()
    }

    fn each(&mut self, inner: &Type) -> Result<Vec<Value>, Undecodable> {
        let count = self.unsigned(4)? as usize;
        if count > self.rest.len() {
            return Err(Undecodable::Malformed);
        }
        if count > self.parts_left {
            return Err(Undecodable::TooLarge);
        }
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(self.value(inner)?);
        }
        Ok(items)
    }

    fn value(&mut self, ty: &Type) -> Result<Value, Undecodable> {
        self.parts_left = self
            .parts_left
            .checked_sub(1)
            .ok_or(Undecodable::TooLarge)?;
        Ok(match ty {
            Type::Unit => Value::Null,
            Type::Bool => Value::Bool(self.unsigned(1)? != 0),
            Type::Int(int) if int.signed => {
                let unused_bits = 128 - 8 * int.bytes;
                Value::Int(((self.unsigned(int.bytes)? << unused_bits) as i128) >> unused_bits)
            }
            Type::Int(int) => Value::unsigned(self.unsigned(int.bytes)?),
            Type::Float => Value::float(f64::from_bits(self.unsigned(8)? as u64)),
            Type::F32 => Value::single(f32::from_bits(self.unsigned(4)? as u32)),
            Type::Ref(_, inner) => self.value(inner)?,
            Type::Array(inner, length) => {
                let items = Some(self.each(inner)?).filter(|items| items.len() == *length);
                Value::Seq(items.ok_or(Undecodable::Malformed)?)
            }
            Type::Collection(kind, inner) => kind.of(self.each(inner)?),
            Type::Named(named) => {
                let at = self.unsigned(4)? as usize;
                let variant = named.variants.get(at).ok_or(Undecodable::Malformed)?;
                let fields = self.fields(variant.fields.iter().map(|field| &field.ty))?;
                Value::Variant(variant.label.clone(), fields.into())
            }
            Type::Char => {
                Value::Char(char::from_u32(self.unsigned(4)? as u32).ok_or(Undecodable::Malformed)?)
            }
            Type::String => {
                let length = self.unsigned(4)? as usize;
                Value::Str(
                    str::from_utf8(self.take(length)?)
                        .map_err(|_| Undecodable::Malformed)?
                        .to_owned(),
                )
            }
            Type::Option(inner) => match self.unsigned(1)? {
                0 => Value::Null,
                _ => self.value(inner)?,
            },
            Type::Vec(inner) => Value::Seq(self.each(inner)?),
            Type::List => Value::Seq(self.each(&Type::NODE_VALUE)?),
            Type::Tree => {
                let items = self.each(&Type::Option(Box::new(Type::NODE_VALUE)))?;
                Tree::from_level_order(&items)
                    .ok_or(Undecodable::Malformed)?
                    .level_order()
            }
            Type::Tuple(fields) => Value::Seq(self.fields(fields.iter())?),
            Type::Call(methods) => {
                let at = self.unsigned(4)? as usize;
                let method = methods.get(at).ok_or(Undecodable::Malformed)?;
                Value::Call(
                    at,
                    self.fields(method.params.iter().map(|param| &param.ty))?,
                )
            }
        })
    }
}
