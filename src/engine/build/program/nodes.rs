//! The source of the node types. They go into the solution's own crate, so that it can implement
//! traits for them.

pub const LIST: &str = "\
#[derive(PartialEq, Eq, Clone, Debug)]
pub struct ListNode {
    pub val: i32,
    pub next: Option<Box<ListNode>>,
}

impl ListNode {
    pub fn new(val: i32) -> Self {
        ListNode { val, next: None }
    }
}
";

pub const TREE_IMPORTS: &str = "use std::{cell::RefCell, rc::Rc};\n";

pub const TREE: &str = "\
#[derive(Debug, PartialEq, Eq)]
pub struct TreeNode {
    pub val: i32,
    pub left: Option<Rc<RefCell<TreeNode>>>,
    pub right: Option<Rc<RefCell<TreeNode>>>,
}

impl TreeNode {
    pub fn new(val: i32) -> Self {
        TreeNode { val, left: None, right: None }
    }
}
";

pub const BUILD_LIST: &str = "\
/// The list of these values.
pub fn list(values: &[i32]) -> Option<Box<ListNode>> {
    values.iter().rev().fold(None, |next, &val| Some(Box::new(ListNode { val, next })))
}
";

pub const BUILD_TREE: &str = "\
/// The tree with this level order.
pub fn tree(level_order: &[Option<i32>]) -> Option<Rc<RefCell<TreeNode>>> {
    let mut nodes: Vec<Rc<RefCell<TreeNode>>> = Vec::new();
    for (place, value) in level_order.iter().enumerate() {
        let Some(val) = *value else { continue };
        let node = Rc::new(RefCell::new(TreeNode { val, left: None, right: None }));
        match place {
            0 => {}
            _ if place % 2 == 1 => nodes[(place - 1) / 2].borrow_mut().left = Some(node.clone()),
            _ => nodes[(place - 1) / 2].borrow_mut().right = Some(node.clone()),
        }
        nodes.push(node);
    }
    nodes.into_iter().next()
}
";

pub const WRITE_LIST: &str = "
fn write_list(io: &mut Io, head: &Option<Box<ListNode>>) {
    let nodes = || std::iter::successors(head.as_deref(), |node| node.next.as_deref());
    io.write_len(nodes().count());
    nodes().for_each(|node| io.write_i32(&node.val));
}
";

/// A tree with a cycle has no end to its level order, so now and then the path to the newest node
/// is checked. Subtrees that are merely shared are fine.
pub const WRITE_TREE: &str = "
fn write_tree(io: &mut Io, root: &Option<Rc<RefCell<TreeNode>>>) {
let mut places = vec![root.clone()];
let mut addresses = Vec::new();
let mut next = 0;
    while next < places.len() {
        if let Some(node) = places[next].clone() {
            places.extend([node.borrow().left.clone(), node.borrow().right.clone()]);
            addresses.push((Rc::as_ptr(&node) as usize, next));
            rjudge_harness::refuse_cycle(&addresses);
        }
        next += 1;
    }
    io.write_len(places.len());
    for place in &places {
        io.write_bool(&place.is_some());
        place.iter().for_each(|node| io.write_i32(&node.borrow().val));
    }
}
";
