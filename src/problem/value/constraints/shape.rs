//! A type together with its constraints.

use std::sync::Arc;

use super::bounds::Bounds;
use super::guard::Guards;
use crate::value::data::Label;
use crate::value::graph::Graph;
use crate::value::{IntType, Value};

#[derive(Clone, Debug)]
pub enum Shape {
    Int(IntType, Option<Bounds>),
    Float(Option<Bounds>),
    F32(Option<Bounds>),
    /// The allowed characters, as inclusive ranges. An empty list allows every character.
    Char(Vec<(char, char)>),
    OneOf(Vec<Value>),
    Sequence(Box<Sequence>),
    Option(Box<Shape>),
    Tuple(Vec<Shape>),
    /// The shapes of each method's arguments.
    Call(Vec<Vec<Shape>>),
    /// The variants that are allowed, each with the shapes of its fields. A struct has one.
    Variants(Vec<(Arc<Label>, Vec<Shape>)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Vec,
    String,
    /// The items are the nodes, from left to right.
    Tree,
    Set,
    /// Each item is a key and a value.
    Map,
}

#[derive(Clone, Debug)]
pub struct Sequence {
    pub container: Container,
    pub len: Option<Bounds>,
    pub each: Shape,
    pub sorted: bool,
    pub distinct: bool,
    pub rectangular: bool,
    pub guards: Guards,
    pub graph: Option<Graph>,
}

impl Shape {
    /// The shapes of the fields of a tuple or a struct.
    pub fn fields(&self) -> &[Self] {
        match self {
            Self::Tuple(fields) => fields,
            Self::Variants(variants) if variants.len() == 1 => &variants[0].1,
            _ => &[],
        }
    }

    /// The shapes directly inside this one.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Sequence(sequence) => vec![&sequence.each],
            Self::Option(inner) => vec![inner],
            Self::Tuple(fields) => fields.iter().collect(),
            Self::Call(methods) => methods.iter().flatten().collect(),
            Self::Variants(variants) => variants.iter().flat_map(|(_, fields)| fields).collect(),
            Self::Int(..) | Self::Float(_) | Self::F32(_) | Self::Char(_) | Self::OneOf(_) => {
                Vec::new()
            }
        }
    }

    /// The shapes of the values directly inside `value`, unless that is a sequence.
    pub fn fields_of(&self, value: &Value) -> &[Self] {
        match (self, value.choice()) {
            (Self::Call(methods), Some(method)) => &methods[method],
            (Self::Variants(variants), Some(position)) => {
                let variant = variants
                    .iter()
                    .find(|(label, _)| label.position == position);
                variant.map_or(&[], |(_, fields)| fields)
            }
            _ => self.fields(),
        }
    }

    /// Every sequence at or inside this shape.
    pub fn sequences(&self) -> Vec<&Sequence> {
        let own = match self {
            Self::Sequence(sequence) => Some(&**sequence),
            _ => None,
        };
        own.into_iter()
            .chain(self.parts().into_iter().flat_map(Self::sequences))
            .collect()
    }

    /// Whether any range in this shape names the parameter at this position.
    pub fn uses(&self, param: usize) -> bool {
        let mut is_used = false;
        self.visit_bounds(&mut |bounds, _| is_used |= bounds.0.uses.contains(&param));
        is_used
    }

    /// Calls `visit` with every range in this shape, and with whether that range bounds a size: a
    /// length, or the nodes of a graph.
    pub fn visit_bounds(&self, visit: &mut dyn FnMut(&Bounds, bool)) {
        match self {
            Self::Int(_, Some(bounds)) | Self::Float(Some(bounds)) | Self::F32(Some(bounds)) => {
                visit(bounds, false)
            }
            Self::Sequence(sequence) => {
                let nodes = sequence.graph.iter().map(|graph| &graph.nodes);
                sequence
                    .len
                    .iter()
                    .chain(nodes)
                    .for_each(|bounds| visit(bounds, true));
            }
            _ => {}
        }
        self.parts()
            .into_iter()
            .for_each(|part| part.visit_bounds(visit));
    }
}

impl Sequence {
    /// The range of a graph's number of edges. Where `len` is one of `params`, it is the range of
    /// that parameter.
    pub fn edge_bounds<'a>(&'a self, params: &'a [Shape]) -> Option<&'a Bounds> {
        let len = self.len.as_ref()?;
        match len.only_parameter().and_then(|at| params.get(at)) {
            Some(Shape::Int(_, bounds)) => bounds.as_ref(),
            _ => Some(len),
        }
    }
}
