// Wrong: a cut may remove many edges at once.
use std::{cell::RefCell, rc::Rc};

fn size(tree: &Option<Rc<RefCell<TreeNode>>>) -> usize {
    tree.as_ref().map_or(0, |node| 1 + size(&node.borrow().left) + size(&node.borrow().right))
}

impl Solution {
    pub fn first_player_wins(root: Option<Rc<RefCell<TreeNode>>>) -> bool {
        size(&root) % 2 == 0
    }
}
