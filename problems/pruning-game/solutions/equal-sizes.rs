// Wrong: branches of different sizes can play alike.
use std::{cell::RefCell, rc::Rc};

fn size(tree: &Option<Rc<RefCell<TreeNode>>>) -> usize {
    tree.as_ref().map_or(0, |node| 1 + size(&node.borrow().left) + size(&node.borrow().right))
}

impl Solution {
    pub fn first_player_wins(root: Option<Rc<RefCell<TreeNode>>>) -> bool {
        root.is_some_and(|root| size(&root.borrow().left) != size(&root.borrow().right))
    }
}
